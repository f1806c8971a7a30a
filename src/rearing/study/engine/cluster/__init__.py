"""Running a plan on Slurm. Only `submit` and `job` need submitit."""
