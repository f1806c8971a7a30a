"""The edits that a condition can make."""
