"""Batches, the one training loop, checkpoints and tuning."""
