"""`rearing export`"""


def export() -> None:
    """Not built yet."""
