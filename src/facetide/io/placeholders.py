"""`{age}` and `{host}` in the name of an output."""

import re

from facetide.errors import UsageError
from facetide.io.files import AnyPath

PLACEHOLDER = re.compile(r"\{(age|host)\}")


def filled(pattern: AnyPath, age: float, host: int = 1) -> str:
    """The name with its placeholders filled in."""
    return str(pattern).replace("{age}", f"{age:g}").replace("{host}", str(host))


def refuse_placeholders(path: AnyPath | None, what: str) -> None:
    """Refuse a placeholder in the name of `what`, which is always one file."""
    if match := PLACEHOLDER.search(str(path)):
        raise UsageError(f"{path}: {match[0]} is not filled in for {what}. Write the name out.")
