"""The record of settings. Each field is an option of the command line and the API, and a column of a batch.

The fields of a section that is `kept_in` a case are saved there too, and have controls in the studio.
"""

# ruff: noqa: RUF009 (a section's call is a `field`)

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from facetide.errors import UsageError
from facetide.portrait.choices import FACIAL_HAIR, HAIRSTYLES
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS, SKIN_COLOURS
from facetide.settings.ages import OLDEST_PERSON, AgedPhotos, Day, TargetAges, age_on
from facetide.settings.kinds import (
    Amounts,
    Choice,
    ChoiceList,
    Choices,
    Colour,
    Faces,
    Flag,
    Input,
    Number,
    Output,
    Sex,
    Text,
    Word,
)
from facetide.settings.options import Medium, Option, Section
from facetide.settings.wording import Labels, Language

if TYPE_CHECKING:
    from facetide.attributes.gaussian import Mapping
    from facetide.bundle import Model
    from facetide.io.files import AnyPath
    from facetide.io.images.photo import PhotoSource
    from facetide.model.zones import FacePart
    from facetide.motion.model import MotionModel
    from facetide.tracking.track import Track

Method = Literal["svr", "trajectory", "linear"]
MOST_AMOUNT = 3
HOSTS_FROM_A_FOLDER, VARIANTS = 3, 6
MOST_EDIT = 15
"""The millimetres by which `--edit` may move a feature."""
EMOTION_NAMES = "happy", "sad", "angry", "surprised", "fearful", "disgusted"

RESULT = Section("The result")
PERSON = Section("The person")
PHOTOS = Section("More photos", media=("photo",))
VIEW = Section("Other views", media=("photo",))
PORTRAIT = Section("Portrait", media=("photo",), kept_in="look")
ATTRIBUTE = Section("Attributes", kept_in="look")
LOOK = Section("The look of the change", kept_in="look")
DIFFERENCE = Section("The difference of two faces", ("transform",))
MOTION = Section("Motion in a clip", ("transform",), ("clip",))
HANDOUTS = Section("Handouts", ("age",), ("photo",))
POSTER = Section("Poster", ("age",), kept_in="notice")


def _amount(useful: tuple[float, float] | None = None) -> Number:
    return Number(-MOST_AMOUNT, MOST_AMOUNT, useful)


@dataclass(frozen=True, eq=False)
class Settings:
    """Everything that a user can ask of `age` and `transform`. `checked` makes one from their own values."""

    # fmt: off
    output: "AnyPath | None" = RESULT(None, Output(per_picture=True),
        "A picture, a clip or a mesh, as the input is. {age} in the name writes a file for each age.")
    to: tuple[float, ...] = RESULT((), TargetAges(), "One age (17), several (8,12,17) or a sweep (3..85).")
    on: date | None = RESULT(None, Day(future=True), "The day to show, instead of --to.", needs=("born",))
    seed: int = RESULT(0, Number(0, 2**31, whole=True, metavar="N"), "Another variant of the wrinkles and grey hair.")
    model: "Model | AnyPath | None" = RESULT(None, Input(), "A model from `train`, instead of the bundled one.")

    from_age: float | None = PERSON(None, Number(0, OLDEST_PERSON, metavar="AGE"),
        "The age in the photo; estimated if left out.", label="The age in the photo", spelt="from")
    sex: str | None = PERSON(None, Sex(), "The person's sex; estimated if left out.")
    born: date | None = PERSON(None, Day(),
        "Date of birth, as 2015-03-28. Without --to, the age is today's.", label="The date of birth")
    taken: date | None = PERSON(None, Day(),
        "When the photo was taken, instead of --from.", label="The date of the photo", needs=("born",))
    face: int | str | None = PERSON(None, Word("N|all"),
        "Which face, counted from the left; the largest if left out. A clip's people count in the order in which they "
        "appear, as `track` shows.")
    points: "AnyPath | None" = PERSON(None, Input(),
        "Landmarks (.pts, .tem, .json) that correct the detector's; x,y,z rows for a scan.")
    track: "Track | AnyPath | None" = PERSON(None, Input(), "The clip's track, from `track`.", media=("clip",))

    also: tuple[tuple["PhotoSource", float | None], ...] = PHOTOS((), AgedPhotos(), "Another photo of the same person.")
    relative: tuple[tuple["PhotoSource", float | None], ...] = PHOTOS((), AgedPhotos(),
        "A parent or sibling to resemble.")
    relative_amount: float = PHOTOS(0.3, Number(0, 1),
        "How far the face moves toward the relative's.", needs=("relative",))
    relative_region: tuple["FacePart", ...] = PHOTOS((), Choices("eyes", "nose", "mouth", "jaw"),
        "Only these parts resemble the relative.", needs=("relative",))
    protect: "PhotoSource | None" = PHOTOS(None, Input("MASK"),
        "A picture, white where skin and hair are to stay as they are.")

    # Each of these has its function in pipeline/views.py.
    into: tuple["PhotoSource", ...] = VIEW((), Faces("PHOTO[#N]|DIR"),
        "Draw the face into this photo; #2 takes its second face. Several give a sheet, and a folder its best three.")
    variants: bool = VIEW(False, Flag(),
        "Draw a sheet of portraits: as is, heavier, leaner, with other hair or balder and bearded, and with glasses.")
    turn: float | None = VIEW(None, Number(-90, 90, metavar="DEGREES"),
        "Show the head alone, turned to its left (or right, if negative).")

    portrait: bool = PORTRAIT(False, Flag(), "Draw a new picture: head and shoulders, from the front, evenly lit.")
    own_photo: bool = PORTRAIT(False, Flag(),
        "Keep to the person's own photo on a poster, where a child who has grown is otherwise shown as a portrait.")

    hairstyle: str = PORTRAIT("", ChoiceList(*dict.fromkeys(HAIRSTYLES["female"] + HAIRSTYLES["male"])),
        "The hair of a portrait. Several give a sheet. If left out, the one nearest to the hair in the photo.")
    smile: bool = PORTRAIT(False, Flag(), "In a portrait, a smile that shows the teeth.")
    glasses: bool = PORTRAIT(False, Flag(), "In a portrait, a plain pair of glasses.")
    eye_colour: str = PORTRAIT("", Colour(*EYE_COLOURS), "The colour of the eyes; read from the photos if left out.")
    hair_colour: str = PORTRAIT("", Colour(*HAIR_COLOURS), "The colour of the hair, before any of it is grey.")
    skin_colour: str = PORTRAIT("", Colour(*SKIN_COLOURS),
        "The colour of the skin. Without it, a grey photo gives a grey picture.")

    # The registry of attributes. Each that is not at its default adds its Change, in this order.
    masculine: float = ATTRIBUTE(0, _amount((-1.5, 1.5)),
        "1 is the difference between women and men; below 0 feminises.", change="sex.masculinity")
    emotion: tuple[tuple[str, float], ...] = ATTRIBUTE((), Amounts(EMOTION_NAMES, 2),
        f"One of {', '.join(EMOTION_NAMES)}, by -2 to 2.", change="emotion.emotions")
    weight: float = ATTRIBUTE(0, Number(-2, 2, (-1, 1.5)), "1 is plainly heavier, and -1 lean.", change="weight.weight")
    hair_loss: float | None = ATTRIBUTE(None, Number(0, 1),
        "0.3 is receded temples, and 1 a bald top. A man's follows his age if left out.",
        change="hair_loss.hair_loss", media=("photo", "clip"))
    facial_hair: str = ATTRIBUTE("keep", Choice(keep="As it is", **{name: name.capitalize() for name in FACIAL_HAIR}),
        "Shave the face, or give it short hair.", change="facial_hair.facial_hair")
    attribute: tuple[tuple[str, float], ...] = ATTRIBUTE((), Amounts(),
        "A column that --model has learned, in its own unit.", change="own.own_attributes")
    edit: tuple[tuple[str, float], ...] = ATTRIBUTE((), Amounts(most=MOST_EDIT),
        "Move a feature by millimetres, to the right (nose-x=2) or up (chin-y=3).", change="edits.edits")

    shape: float = LOOK(1, _amount((0, 1.5)), "The amount of the change in shape.")
    colour: float = LOOK(1, _amount((0, 1.5)), "The amount of the change in colour.")
    texture: float = LOOK(1, _amount((0, 2)), "The amount of wrinkles, stubble and smoothing.")
    hair: str = LOOK("age", Choice(age="Turns grey with age", keep="Keeps its colour"), "Whether hair turns grey.")
    method: Method = LOOK("svr",
        Choice(svr="This face's own path", trajectory="The paper's trajectory alone", linear="Linear baseline"),
        "How the face is aged; trajectory is the paper's method alone, and linear its baseline.")
    mapping: "Mapping" = LOOK("mean", Choice(mean="The sexes' averages", covariance="Their spread too"),
        "What is mapped between the sexes, or between groups.")
    grooming: bool = LOOK(False, Flag(), "With --masculine, also add or remove a beard's shadow and make-up.")

    away_from: tuple["PhotoSource", ...] = DIFFERENCE((), Input("PHOTO|DIR", repeats=True),
        "Where a difference starts: one face, or a group.")
    toward: tuple["PhotoSource", ...] = DIFFERENCE((), Input("PHOTO|DIR", repeats=True), "Where the difference ends.")
    amount: float = DIFFERENCE(1, _amount(), "How much of that difference to add.", needs=("away_from", "toward"))
    detect: bool = DIFFERENCE(False, Flag(), "Ignore .tem and .pts files that lie beside the photos.")

    groups: str | None = MOTION(None, Word("FROM:TO[=AMOUNT]"), "From one group of the motion model to another.")
    level: str | None = MOTION(None, Word("LEVEL"), "identity, expression or dynamics. Default identity.")
    retime: bool = MOTION(False, Flag(), "Play at the other group's speed, with the sound.")
    motion: "MotionModel | AnyPath | None" = MOTION(None, Input(),
        "A motion model from `train`, instead of the bundled one.")

    poster: "AnyPath | None" = HANDOUTS(None, Output(), "Write a poster, as .pdf, .png or .jpg.")
    layers: "AnyPath | None" = HANDOUTS(None, Output("FILE.psd", per_picture=True), "Write layers for Photoshop.")
    report: "AnyPath | None" = HANDOUTS(None, Output("FILE.pdf"), "Write a report of how the picture was made.")
    retouched: "PhotoSource | None" = HANDOUTS(None, Input(),
        "The prediction as an artist finished it (.psd or a picture), to use in its place.")
    logo: "PhotoSource | None" = HANDOUTS(None, Input(), "The agency's logo, for the poster.", needs=("poster",))
    font: "AnyPath | None" = HANDOUTS(None, Word("NAME|FILE"),
        "The font of the poster and the report; chosen by their script if left out.", media=get_args(Medium))

    heading: str = POSTER("MISSING", Text(40), "The banner. The default is printed in the poster's language.")
    name: str = POSTER("", Text(120), "The person's name, in any script.", needs=("poster", "report"))
    missing_since: date | None = POSTER(None, Day(),
        "The day they were last seen. With --born, no photo is taken to be older.", needs=("poster", "born", "report"))
    missing_from: str = POSTER("", Text(120), "Where they were last seen.", needs=("poster",))
    case_number: str = POSTER("", Text(40), "The case's number.", needs=("poster", "report"))
    height: str = POSTER("", Text(40), "Their height, with its unit.", needs=("poster",))
    build: str = POSTER("", Text(40), "Their build or weight, in words.", needs=("poster",))
    marks: str = POSTER("", Text(200, multiline=True), "Scars, moles, glasses and the like.", needs=("poster",),
        label="Distinguishing marks")
    circumstances: str = POSTER("", Text(500, multiline=True), "How they went missing.", needs=("poster",))
    contact: str = POSTER("", Text(300, multiline=True), "Whom to tell, and how.", needs=("poster",))
    link: str = POSTER("", Text(300), "The case's web address, which is also printed as a QR code.", needs=("poster",),
        label="Web address")
    language: str = POSTER("en", Language(),
        "The language of the poster's labels and dates. Any other changes only the dates.", needs=("poster",))
    label: str = POSTER("", Labels(), "Your own words for one of the poster's labels, as born=Geboren.",
        needs=("poster",), label="Own labels")
    layout: str = POSTER("page", Choice(page="A page to print", square="Square picture", upright="Upright picture"),
        "A page to print, or a picture for phones.", needs=("poster",))
    paper: str = POSTER("a4", Choice(a4="A4", letter="Letter"), "The paper size of the poster and the report.")
    # fmt: on

    @staticmethod
    def checked(**given: Any) -> "Settings":
        """The settings that a user gave, checked alone and against each other. Dates fill in `from_age` and `to`."""
        settings = Settings().updated(**given)
        for option in (
            OPTIONS[name] for name in given if OPTIONS[name].needs and given[name] not in (None, "", [], ())
        ):
            if not settings.given(OPTIONS[name] for name in option.needs):
                needed = OPTIONS[option.needs[0]]
                what, flag = needed.title.lower().removeprefix("the "), f"--{needed.column} {needed.kind.metavar}"
                raise UsageError(f"--{option.column} was given, but no {what}. Add {flag}, or leave it out.")
        if (settings.from_age is not None and settings.taken) or (settings.to and settings.on):
            raise UsageError("an age was given both as a number and by a date. Keep one.")
        if settings.born and settings.taken:
            settings = settings.updated(from_age=age_on(settings.born, settings.taken))
        if settings.born and settings.on:
            settings = settings.updated(to=age_on(settings.born, settings.on))
        settings.check_photo_ages(settings.from_age, *(age for _, age in settings.also))
        return settings

    def updated(self, **given: Any) -> "Settings":
        """A copy with these values, each checked by itself. None gives an option its default."""
        return replace(self, **{name: OPTIONS[name].parse(value) for name, value in given.items()})

    def given(self, among: Iterable[Option] | None = None) -> list[Option]:
        """The options that are not at their defaults."""

        def differs(value: Any, default: Any) -> bool:
            return value is not None if default is None else value != default  # a photo may be an array

        options = OPTIONS.values() if among is None else among
        return [option for option in options if differs(getattr(self, option.name), option.default)]

    @property
    def male(self) -> float | None:
        """The sex as the model takes it: 0 or 1, or None if it is not known."""
        return None if self.sex is None else float(self.sex == "male")

    @property
    def pictures_per_age(self) -> int:
        """The most pictures that each age can give: one for each host, hairstyle or variant."""
        hosts = sum(
            HOSTS_FROM_A_FOLDER if isinstance(one, str | Path) and Path(one).is_dir() else 1 for one in self.into
        )
        return hosts or VARIANTS * self.variants or 1 + self.portrait * self.hairstyle.count(",")

    @property
    def age_last_seen(self) -> float | None:
        """The most that the person can be in any photo: their age when they went missing, or else today."""
        return age_on(self.born, self.missing_since or date.today()) if self.born else None

    def check_photo_ages(self, *ages: float | None) -> None:
        """Refuse photos that would have been taken after the person was last seen."""
        if self.taken and self.missing_since and self.taken > self.missing_since:
            when = f"{self.taken}, after the person was last seen on {self.missing_since}"
            raise UsageError(f"the photo is dated {when}. Check the dates.")
        oldest, last = max(filter(None, ages), default=0), self.age_last_seen
        if last is not None and int(oldest) > int(last):
            then = f"was {int(last)} when last seen" if self.missing_since else f"is {int(last)} today"
            advice = "Give the true age in the photo, or check the dates."
            raise UsageError(f"the age in a photo is {int(oldest)}, but the person {then}. {advice}")

    def check_medium(self, medium: Medium, source: object) -> None:
        """Refuse the options that are not for this kind of input."""
        for option in self.given():
            if medium not in option.media:
                name = f"{source!s}: " if medium != "photo" else ""
                raise UsageError(f"{name}--{option.column} is for {option.media[0]}s. Leave it out.")


OPTIONS = {each.name: Option(each.name, **each.metadata) for each in fields(Settings)}
ATTRIBUTES = [option for option in OPTIONS.values() if option.change]


def options_in(*sections: Section) -> list[Option]:
    """The options of these sections."""
    return [option for option in OPTIONS.values() if option.section in sections]


def options_of(verb: str) -> list[Option]:
    """The options that `age` or `transform` takes."""
    return [option for option in OPTIONS.values() if verb in option.section.verbs]


def options_kept_in(part: str) -> list[Option]:
    """The options that a case holds in its `look` or its `notice`."""
    return [option for option in OPTIONS.values() if option.section.kept_in == part]
