"""The tuned numbers of the tracker. A face's size is the side of the square crop that the landmark network sees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackingParameters:
    quick_search: float = 0.4
    """Seconds between quick searches for faces that have come."""
    empty_search: float = 0.06
    """Seconds between them while no face is tracked."""
    full_search: float = 4.0
    """Seconds between searches that also find small and sideways faces."""
    off_centre: float = 0.025
    """Sizes of the face. One that has moved further is looked at again, in a crop that fits it."""
    lost: float = -2.0
    """The logit of presence below which the face is gone."""
    same_person: float = 0.14
    """The greatest colour distance between two tracklets of one person in one shot."""
    hidden_frames: int = 15
    hidden_shift: float = 0.5
    """Sizes of the face. One that is back so near, within `hidden_frames`, was only hidden."""
    same_person_hidden: float = 0.28
    """The greatest colour distance for a face that was only hidden."""
    correction_reach: float = 0.15
    """The colour distance between frames over which a user's correction fades."""


TRACKING = TrackingParameters()
