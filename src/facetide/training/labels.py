"""Reading a table of training photos."""

from facetide.errors import FacetideError
from facetide.io.files import AnyPath, check_input
from facetide.io.tables.reading import Row, read_table
from facetide.notes import tell
from facetide.training.corpus import Example


def read_example(row: Row) -> Example:
    """A row's photo and labels, checked."""
    path, age, sex = check_input(str(row.path("file"))).resolve(), row.number("age"), row.sex("sex")
    if age is None or not 0 <= age <= 120:
        raise row.error(f"{age} is not an age. Give years, from 0 to 120.", "age")
    male, status = float("nan") if sex is None else float(sex == "male"), path.stat()
    group, source = ((row.text(column) or "").lower() for column in ("group", "source"))
    return Example(path, (status.st_size, status.st_mtime_ns), age, male, group, source)


def read_labels(table: AnyPath) -> list[Example]:
    """The sound rows of a table. The user is told of each that is skipped."""
    examples = []
    for row in read_table(table, ("file", "age")):
        try:
            examples.append(read_example(row))
        except FacetideError as error:
            tell("Skipped %s", error)
    return examples
