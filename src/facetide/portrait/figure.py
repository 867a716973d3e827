"""Where everything lies in a portrait: the marks of a person at an age, and their neck and shoulders."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.landmarks import marks
from facetide.portrait.canvas import spline
from facetide.portrait.likeness import Likeness
from facetide.portrait.model import STUDIO_AGE, PortraitModel


@dataclass(frozen=True)
class Proportions:
    """What snapshots seldom show, beside the size of the face. Each row gives its value at `ages`."""

    ages: tuple[float, ...] = (3, 7, 12, 16, 21, 60, 85)
    skull: tuple[float, ...] = (1.15, 1.11, 1.07, 1.03, 1, 1, 1)
    """Its height above the eyes. It is nearly grown at six, when the face is not."""
    neck: tuple[float, ...] = (0.84, 0.82, 0.83, 0.89, 0.955, 1.0, 0.98)
    """Its width, beside that of the studio's adults."""
    shoulders: tuple[float, ...] = (0.85, 0.86, 0.88, 0.94, 1, 1, 0.97)
    collar: tuple[float, ...] = (-12, -7, -2, 0, 0, -4, -9)
    """Millimetres down. Toddlers and old people have short necks."""
    iris: tuple[float, ...] = (6.6, 6.35, 6.15, 6.0, 5.85, 5.8, 5.7)
    """Its radius in millimetres. It is full grown in infancy."""
    childs_neck: float = 0.3
    """How male the adult's is from which a child's neck is scaled."""
    build: float = 0.8
    """The power by which the neck's width follows the jaw's."""
    broader: float = 0.07
    """The share by which a man's shoulders are broader than the mean, and a woman's narrower."""
    hairline: tuple[float, float] = (0.6, 6.0)
    """The share of a person's own hairline that is kept, since a haircut hides it, and the most millimetres."""
    eyes: tuple[float, float] = 0.75, 1.1
    """The least and the most height, beside the usual. More or less is the moment's."""
    bend: float = 1.1
    """The most millimetres by which the line between lips at rest bends from a young adult's."""
    precocity: tuple[tuple[float, ...], tuple[float, ...]] = (3, 8, 13, 16, 21), (0, 0.6, 1.8, 1.8, 0)
    """Ages, and the years by which the trend looks too old. The photos' teenagers are mostly made-up performers."""

    def at(self, row: tuple[float, ...], age: float) -> float:
        """A row's value at an age."""
        return float(np.interp(age, self.ages, row))


PROPORTIONS = Proportions()
_UPPER_LIP, _LOWER_LIP = marks.INNER_LIPS[:5], marks.INNER_LIPS[5:]
_LIP_LINE = marks.MOUTH[:7]
_IRIS_TO_HEIGHT = 0.55
"""The least radius of an iris, beside the height of its eye."""
_JAW_SIDE = [111, 125, 126, 127, 128]


def adulthood(age: float) -> float:
    """0 before puberty, and 1 once the sexes have parted."""
    return float(ramp(age, 12, 22))


def peers_at(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """The weights of the trends that make the person look this age."""
    return model.peers(age - float(np.interp(age, *PROPORTIONS.precocity)), person.male)


def _averages(model: PortraitModel, person: Likeness, age: float, childs_base: float) -> tuple[Floats, Floats]:
    """The studio's shape for this person, and that shape at this age. For a child it is as male as `childs_base`."""
    sex = childs_base + (person.male - childs_base) * adulthood(age)
    adult = np.tensordot([1 - sex, sex], model.studio.shapes, 1)
    growth = np.tensordot(peers_at(model, person, age) - model.peers(STUDIO_AGE, sex), model.shape.trend, 2)
    return adult, adult + growth


def _slid_to_neck(jaw: Floats, half_width: float) -> Floats:
    """The marks of one side of the jaw, slid along it so that the middle one lies on the side of the neck."""
    curve = spline(jaw, 8)
    steps = np.linspace(0, len(jaw) - 1, len(curve))
    place = np.clip(np.interp(-half_width, -np.minimum.accumulate(np.abs(curve[:, 0])), steps), 1.6, 2.7)
    places = np.interp(np.arange(len(jaw)), (0, 2, 4), (0, place, 4))
    return np.column_stack([np.interp(places, steps, axis) for axis in curve.T])


def face_shape(model: PortraitModel, person: Likeness, age: float) -> Floats:
    """(189, 2) the person's marks at rest."""
    rules, (adult, usual) = PROPORTIONS, _averages(model, person, age, childs_base=0.5)
    shape = usual + person.shape
    shape[_UPPER_LIP] = shape[_LOWER_LIP] = (shape[_UPPER_LIP] + shape[_LOWER_LIP]) / 2
    heights = [one[marks.LOWER_LIDS, 1] - one[marks.UPPER_LIDS, 1] for one in (shape, usual)]
    own_height, usual_height = (height.mean() for height in heights)
    opened = np.clip(own_height, *np.multiply(rules.eyes, usual_height)) - own_height
    shape[marks.UPPER_LIDS + marks.LID_CREASES, 1] -= 0.7 * opened
    shape[marks.LOWER_LIDS, 1] += 0.3 * opened
    lips, bend = marks.OUTER_LIPS + marks.INNER_LIPS, (shape - adult)[_LIP_LINE, 1]
    bend -= bend.mean()
    shape[lips, 1] -= np.interp(shape[lips, 0], shape[_LIP_LINE, 0], bend - rules.bend * np.tanh(bend / rules.bend))
    share, most = rules.hairline
    own = most * np.tanh(share * person.shape[marks.HAIRLINE] / most)
    width = np.ptp(shape[marks.TEMPLES, 0]) / np.ptp(adult[marks.TEMPLES, 0])
    skull = rules.at(rules.skull, age)
    shape[marks.HAIRLINE] = adult[marks.HAIRLINE] * np.array([(width + skull) / 2, skull]) + own
    return shape


def with_neck(model: PortraitModel, shape: Floats, person: Likeness, age: float) -> Floats:
    """The shape with a neck of that age and sex, which is as much broader than usual as the jaw is."""
    shape, (adult, peers) = shape.copy(), _averages(model, person, age, PROPORTIONS.childs_neck)
    build = np.ptp(shape[marks.JAW_BY_NECK, 0]) / np.ptp(peers[marks.JAW_BY_NECK, 0])
    width = PROPORTIONS.at(PROPORTIONS.neck, age) * build**PROPORTIONS.build
    for side in _JAW_SIDE, marks.TWINS[_JAW_SIDE]:
        shape[side] = _slid_to_neck(shape[side], width * abs(adult[126, 0]))
    shape[marks.NECK] = adult[marks.NECK] * np.array([width, 1]) + np.array(
        [0, shape[marks.CHIN, 1] - adult[marks.CHIN, 1]]
    )
    return shape


def with_shoulders(model: PortraitModel, mesh: Floats, person: Likeness, age: float) -> Floats:
    """The mesh's vertices with the body of that age and sex."""
    rules, (across, down) = PROPORTIONS, model.canvas.vertices.T
    breadth = rules.at(rules.shoulders, age) + rules.broader * (2 * person.male - 1) * adulthood(age)
    beyond_neck = np.maximum(np.abs(across) - 58, 0) * ramp(down, 70, 130)
    raised = rules.at(rules.collar, age) * ramp(down, 116, 170) + 0.8 * (1 - breadth) * beyond_neck
    return mesh + np.column_stack([np.sign(across) * beyond_neck * (breadth - 1), raised])


def with_usual_ears(model: PortraitModel, shape: Floats) -> Floats:
    """The shape with ears that stand out from it no more than the canvas's do."""
    shape, usual = shape.copy(), model.canvas.shape
    shape[marks.EARS] = shape[marks.EAR_ROOTS] + usual[marks.EARS] - usual[marks.EAR_ROOTS]
    return shape


def iris_radius(shape: Floats, age: float) -> float:
    """Millimetres. An iris reaches both lids of an eye at rest, or the eye would stare."""
    return max(PROPORTIONS.at(PROPORTIONS.iris, age), _IRIS_TO_HEIGHT * float(shape[29, 1] - shape[20, 1]))


def eye_means(values: Floats) -> Floats:
    """(2, 2) the mean of (189, 2) values round each eye."""
    return values[np.array([marks.RIGHT_EYE, marks.LEFT_EYE])].mean(1)


def with_pupils(model: PortraitModel, shape: Floats) -> Floats:
    """The shape with its pupils where they are in eyes that look at the camera."""
    shape = shape.copy()
    shape[marks.PUPILS] = model.canvas.shape[marks.PUPILS] + eye_means(shape - model.canvas.shape)
    return shape
