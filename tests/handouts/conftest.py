import pytest
from pypdf import PdfReader
from skimage.data import astronaut

import facetide


@pytest.fixture(scope="package")
def aged():
    return facetide.age(astronaut()[:256, 96:352], 70, from_age=40, sex="female")


@pytest.fixture(scope="session")
def words():
    """The text of a PDF, on one line."""

    def read(path):
        text = "\n".join(page.extract_text() for page in PdfReader(path).pages)
        return " ".join("".join(letter for letter in text if letter.isprintable() or letter.isspace()).split())

    return read
