"""The kinds of option that choose a poster's own words: its language, and labels that replace ours."""

import re
from collections.abc import Mapping
from typing import Any

from facetide.errors import UsageError
from facetide.settings.kinds import Choice, Text, several

_LONGEST_LABELS = 2000


class Language(Choice):
    """A language's code, with its region if wanted. The choices are those that have labels."""

    def __init__(self) -> None:
        super().__init__(en="English", es="Español", fr="Français", de="Deutsch", pt="Português", ar="العربية")

    def parse(self, value: Any, name: str) -> str:
        code = str(value).strip().lower().replace("_", "-")
        if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,4}){0,2}", code):
            raise UsageError(f"{name} cannot be {value!r}. Give a code, such as {', '.join(self.labels)} or en-US.")
        return code


class Labels(Text):
    """Lines of `name=words`: as one text, a list of lines, or a dictionary."""

    metavar, repeats = "NAME=WORDS", True

    def __init__(self) -> None:
        super().__init__(_LONGEST_LABELS, multiline=True)

    def parse(self, value: Any, name: str) -> str:
        lines = [f"{key}={words}" for key, words in value.items()] if isinstance(value, Mapping) else several(value)
        return "\n".join(map(str, lines))
