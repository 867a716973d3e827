"""Running a table of jobs."""
