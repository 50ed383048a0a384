"""A candidate's files for a reviewer: every file, the changes to the starter, and downloads of both."""
