"""Hugging Face models, under the scoring contract."""
