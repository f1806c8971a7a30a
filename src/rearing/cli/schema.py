"""`rearing schema`"""


def schema() -> None:
    """Not built yet."""
