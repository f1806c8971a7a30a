"""Running a plan on Slurm. Only `submit`, `job` and `environment` need submitit."""
