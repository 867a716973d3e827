"""Files in and out. Outside conventions are converted here and nowhere else."""
