"""The errors that users are meant to read: one line with the file, the cause and what to do."""


class FacetideError(Exception):
    """An input could not be processed."""


class UsageError(FacetideError, ValueError):
    """The request itself is wrong, whatever the inputs hold."""


class NoFaceError(FacetideError):
    """A photo holds no face that can be fitted."""
