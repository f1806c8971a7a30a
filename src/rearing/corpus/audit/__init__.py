"""Measuring a detector against a labelled sample: drawing it, the sheet, and the estimates."""
