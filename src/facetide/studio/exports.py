"""The files that the page can save."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import facetide
from facetide.cases.case import Case
from facetide.io.documents.case import safe_name
from facetide.studio.pictures import cover_of
from facetide.studio.wording import errors_for_the_page

_RENDERED = {
    "poster.pdf": "poster",
    "poster.png": "poster",
    "poster.jpg": "poster",
    "layers.psd": "layers",
    "report.pdf": "report",
    **dict.fromkeys(["picture.png", "ages.png", "clip.mp4", "scan.glb"], "output"),
}
"""The argument of `render` that writes each."""
_RESULTS = {"photo": "picture.png", "clip": "clip.mp4", "scan": "scan.glb"}
EXPORTS = (*_RENDERED, "record.zip", "case.facetide")
ISSUED = ("poster.pdf", "poster.png", "record.zip", *_RESULTS.values())
"""The exports that count as issuing a progression."""


def _name(case: Case, title: str, file: str) -> str:
    """A file's name, which says whom it shows and at what age."""
    age = "" if file in ("ages.png", "case.facetide") else f" age {int(case.age)}"
    return f"{Path(safe_name(f'{case.settings.notice.name.strip() or title}.x')).stem}{age} {file}"


def exported(case: Case, title: str, file: str, ages: str | None) -> tuple[str, bytes]:
    """The name and the bytes of one of the `EXPORTS`. `title` stands in for the person's name."""

    def render(*files: str) -> list[Path]:
        outputs: dict[str, Any] = {_RENDERED[each]: Path(folder, _name(case, title, each)) for each in files}
        return facetide.render(case, to=ages, **outputs)

    with TemporaryDirectory(dir=case.folder) as folder, errors_for_the_page(Path(folder)):
        path = Path(folder, _name(case, title, file))
        if file == "case.facetide":
            case.save(path, cover_of(case))
        elif file == "record.zip":  # written together, so that the report holds the hashes of these very files
            with zipfile.ZipFile(path, "w") as archive:
                for each in render(_RESULTS[case.medium], "poster.pdf", "report.pdf"):
                    archive.write(each, each.name)
        else:
            render(file)
        return path.name, path.read_bytes()
