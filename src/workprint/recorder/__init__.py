"""What runs on the candidate's machine."""
