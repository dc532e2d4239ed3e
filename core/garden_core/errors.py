"""Failures that a person can act on. Each message names the cause and the cure."""


class GardenError(Exception):
    """The base of every expected failure."""


class Unreadable(GardenError):
    """A file cannot be read as text."""


class Conflict(GardenError):
    """Another program changed the very text that a change or an undo needs."""


class ModelsUnavailable(GardenError):
    """A model could not be loaded or run."""


def unusable_cache(cause: Exception) -> GardenError:
    return GardenError(f"The cache cannot be used: {cause}. Free it, or set GARDEN_CACHE_DIR.")
