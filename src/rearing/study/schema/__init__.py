"""The keys of a study file."""
