"""What edits work with: a corpus being edited, and the checks on the result."""
