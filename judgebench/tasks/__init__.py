"""A module or folder for each task, and the running of jobs."""
