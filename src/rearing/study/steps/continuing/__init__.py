"""The steps of continued models, and of phases that teach new words."""
