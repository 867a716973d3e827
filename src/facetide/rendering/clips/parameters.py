"""The tuned numbers of key frames. A cell is one of the grid on which a frame's motion is worked out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KeyframeParameters:
    cell: float = 2.8
    """Millimetres."""
    margin: float = 14.0
    """Millimetres round an overlay, into which it may move."""
    fade: float = 0.2
    """Seconds over which one key frame gives way to the next."""

    most_turn: float = 9.0
    """Degrees after which a new key frame is due."""
    most_zoom: float = 0.15
    """The log of the zoom after which one is due."""
    most_stale: float = 0.08
    """One is due when this share of the overlay no longer fits the frame."""
    urgent: float = 2.5
    """The multiple of one of those limits at which a key frame is replaced before it has faded in."""
    hole: float = 0.01
    hole_seconds: float = 0.5
    """So small a stale share as `hole` brings a key frame too if it lasts this long, unless that was just tried."""

    touched: tuple[float, float] = 0.3, 3
    """Grey levels of the overlay between which a cell comes to count as changed."""
    flow_noise: float = 0.12
    """Cells of optical flow in still hair, under a sensor's noise. Three times as much is trusted in full."""
    flow_blur: float = 1.5
    face_blur: float = 3
    """Cells over which the optical flow is smoothed, and over which the face's outline is."""
    off_face: tuple[float, float] = 0.6, 0.1
    """Values of the blurred face mask between which optical flow takes over from the mesh."""
    mismatch: tuple[float, float] = 0.34, 0.16
    """The differences in log colour from the key frame at which its overlay is gone, and starts to fade."""
    mismatch_blur: float = 1.2
    """Cells."""


KEYFRAMES = KeyframeParameters()
