"""The study file, its plan, the store of cached steps, and the runner."""
