"""The pages that reviewers and admins use, with their templates and browser code."""
