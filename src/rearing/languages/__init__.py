"""Generated languages."""
