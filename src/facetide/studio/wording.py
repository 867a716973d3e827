"""Notes and errors in words about the screen, where the rest of facetide speaks of files and options."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facetide.cases.case import POINTS_FILE
from facetide.errors import FacetideError
from facetide.notes import Estimated, LargestFace, Note

_ON_THE_SCREEN = {
    f"{POINTS_FILE}: ": "With these points, ",
    "Give them in pixels.": "Use a larger photo.",
    "Add both eyes' corners and the mouth's.": "Choose Mark a face by hand.",
    "Make that the age to show, or": "Show that age and add it again, or",
    "ive the colours that are known.": "ive the known colours under Look.",
    "Check its name and folder.": "Add it to the case.",
    "Learn some with `facetide train`, and add --model FILE.": "Start the studio with the model that made this case.",
    "Add --intrinsics fx,fy,cx,cy, or ": "Make a mesh of it with ",
}


def for_the_page(text: str, folder: Path) -> str:
    """The text with working copies called by their names alone, and with advice that can be followed in the page."""
    for each in (*folder.glob("*"), folder):
        text = text.replace(f"{each}{os.sep}", "")
    for elsewhere, here in _ON_THE_SCREEN.items():
        text = text.replace(elsewhere, here)
    return text if ": " in text or "." in text.partition(" ")[0] else text[:1].upper() + text[1:]


@contextmanager
def errors_for_the_page(folder: Path) -> Iterator[None]:
    """Word the errors about a working folder for the page."""
    try:
        yield
    except FacetideError as error:
        raise type(error)(for_the_page(error.plain, folder)) from error


def note_for_the_page(note: Note, folder: Path) -> str:
    """A note, with the place on the screen where it can be answered."""
    match note:
        case Estimated(role="subject", age=age, male=male):
            guesses = [f"age about {age:.0f}"] if age is not None else []
            guesses += ["male" if male > 0.5 else "female"] if male is not None else []
            return f"Estimated from the face: {', '.join(guesses)}. Enter what you know under Person."
        case Estimated(age=float() | int() as age):
            whose = "A relative" if note.role == "relative" else "The person in another photo"
            return f"{whose} is taken to be about {age:.0f}. If you know the age, enter it under Photos."
        case Estimated(male=float() as male):
            return f"A relative is taken to be {'male' if male > 0.5 else 'female'}, by the face."
        case LargestFace(count=count):
            return f"The largest of {count} faces is used. Choose the face under Person."
    return for_the_page(note.text, folder)
