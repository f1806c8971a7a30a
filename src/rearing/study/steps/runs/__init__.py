"""The steps that make models and score them."""
