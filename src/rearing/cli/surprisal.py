"""`rearing surprisal`"""


def surprisal() -> None:
    """Not built yet."""
