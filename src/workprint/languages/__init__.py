"""Source code, shell commands and test reports are read here, and nowhere else."""
