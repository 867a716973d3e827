"""The published data from which the shipped files are learned: where each set lies, and how it is labelled."""

import csv
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from facetide.errors import FacetideError
from facetide.io.tables.reading import read_table
from facetide.training.corpus import Example

MANIFEST = Path(__file__).with_name("manifest.csv")
"""For each set: the pattern of its files, their number, and the `digest` of those that the shipped files came from."""
_LAST_AAF_WOMAN = 7380
"""All-Age-Faces numbers its women first."""
_UTK_GROUPS = {"0": "white", "1": "black", "2": "asian", "3": "indian", "4": "other"}
_OLDEST = 100


def digest(files: list[Path]) -> str:
    """A hash of the files' names and sizes."""
    return hashlib.sha256(repr([(file.name, file.stat().st_size) for file in files]).encode()).hexdigest()[:16]


def _example(path: Path, age: float, male: float, group: str, source: str) -> Example:
    status = path.stat()
    return Example(path.resolve(), (status.st_size, status.st_mtime_ns), age, male, group, source)


@dataclass(frozen=True)
class Data:
    """A folder that holds the sets, laid out as the manifest says."""

    folder: Path

    def files(self, name: str) -> list[Path]:
        """The files of a set, in order, once they are found to be those of the manifest."""
        row = next(row for row in read_table(MANIFEST, ("set", "pattern")) if row.text("set") == name)
        files = sorted(self.folder.glob(pattern := str(row.text("pattern"))))
        if digest(files) != row.text("digest"):
            raise FacetideError(
                f"{self.folder / pattern}: these {len(files)} files are not the {row.text('files')} of {name} that the "
                f"package was learned from. Get the whole set, or put their digest, {digest(files)}, in {MANIFEST}."
            )
        return files

    def home(self, name: str) -> Path:
        """The folder of a set, checked."""
        return self.files(name)[0].parent

    def everyday_photos(self) -> list[Example]:
        """The three sets of photos, with their publishers' labels. APPA-REAL's test set is held back."""
        return [*self._appa_real(), *self._all_age_faces(), *self._utkface()]

    def _appa_real(self) -> Iterator[Example]:
        for home in self.home("appa-train"), self.home("appa-val"):
            for name, age in csv.reader(home.with_name(f"{home.name}_labels.csv").read_text().splitlines()):
                yield _example(home / name, float(age), float("nan"), "", "appa-real")

    def _all_age_faces(self) -> Iterator[Example]:
        for path in self.files("all-age-faces"):
            number, age = path.stem.split("A")
            yield _example(path, float(age), float(int(number) > _LAST_AAF_WOMAN), "asian", "all-age-faces")

    def _utkface(self) -> Iterator[Example]:
        for path in self.files("utkface"):
            age, sex, group, *taken = path.name.split("_")
            if taken and int(age) <= _OLDEST and sex in ("0", "1") and group in _UTK_GROUPS:
                yield _example(path, float(age), float(sex == "0"), _UTK_GROUPS[group], "utkface")
