"""Differentiable stacks."""
