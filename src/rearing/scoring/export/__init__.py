"""A trained run, in the forms that other tools load."""
