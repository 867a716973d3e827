"""The tuned numbers of the tracker. A face's size is the side of the square crop that the landmark network sees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackingParameters:
    """How often faces are looked for, and when one counts as lost."""

    quick_search: float = 0.4
    """Seconds between quick searches for faces that have come."""
    empty_search: float = 0.06
    """Seconds between them while no face is tracked."""
    full_search: float = 4.0
    """Seconds between searches that also find small and sideways faces."""
    carried: float = 0.15
    """Seconds for which optical flow may stand in for the landmark network."""
    carried_mismatch: float = 0.05
    carried_presence: float = 10.0
    """The most mismatch that the flow may leave, and the least logit of a face that it may carry."""
    stirred: float = 12
    """Grey levels. A quick search is only made if some part of the picture has changed by so much since the last."""
    off_centre: float = 0.025
    """Sizes of the face. One that has moved further is looked at again, in a crop that fits it."""
    lost: float = -2.0
    """The logit of presence below which the face is gone."""
    look_back: int = 12
    """Frames through which a face that has just been found is followed backward."""
    correction_reach: float = 0.15
    """The colour distance between frames over which a user's correction fades."""


@dataclass(frozen=True)
class RecognitionParameters:
    """A similarity is the cosine between two descriptors."""

    clear_presence: float = 8.0
    clear_turn: float = 0.65
    """The least logit, and the greatest sine of yaw, of a face that people are told apart by."""
    steady: float = 0.78
    """The similarity to its first frames down to which a stretch of a tracklet is surely of one face."""
    same: float = 0.68
    """The similarity from which two faces are one person's, wherever they are in the clip."""
    maybe: float = 0.3
    """The similarity that is enough for that, if one turns into the other in the same place, with no dissolve."""
    dissolving: float = 0.8
    """The similarity to its person that a face needs in a dissolve, where another may show through it."""
    turning: int = 6
    """Frames to each side of where a tracklet passes from one person to another, which count as a dissolve."""
    hint: float = 0.45
    """The similarity from which the user is told that somebody else may be the chosen person."""
    rival: float = 0.5
    """The similarity from which a frame may show another person than its tracklet's."""
    lead: float = 0.3
    """How far a face must lie toward its person, from halfway between them and another."""
    twins: float = 0.85
    """The similarity from which two people cannot be told apart."""
    brief: int = 12
    """Frames. So short a sight of a face that resembles another is no person of its own."""
    hidden_seconds: float = 1.0
    hidden_shift: float = 0.5
    """Sizes of the face. One that is back so soon and so near was only hidden."""


TRACKING, RECOGNITION = TrackingParameters(), RecognitionParameters()
