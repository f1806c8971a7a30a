"""Weighted phrase-structure rules, and the parallel languages that their switches make."""
