"""The store of cached steps, and running steps here or on Slurm."""
