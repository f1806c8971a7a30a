"""Which runs are set against which, and the interval of a mean or a difference."""
