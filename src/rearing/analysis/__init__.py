"""Intervals, contrasts, alignment and regression, over tidy tables."""
