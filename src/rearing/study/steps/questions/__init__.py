"""Checking a study's questions against its plan, and the further scoring that they need."""
