"""Python that a user has written, and how it is called."""
