"""How long work says what it is doing. The callback may raise Cancelled to stop it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are done, and out of how many (0 if unknown)."""


class Cancelled(Exception):
    """The result is no longer wanted."""


def quiet(doing: str, done: int, total: int) -> None:
    """Report to nobody."""
