"""Batches, the one training loop, phases, checkpoints and tuning."""
