"""What each kind of step does. Each task takes a `Job`, and writes its result into `job.out`."""
