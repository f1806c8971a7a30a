"""Tests and their items, the models that take them, and what is measured."""
