"""The tuned numbers of key frames. A cell is one of the grid on which a frame's motion is worked out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KeyframeParameters:
    """When key frames are drawn, and how they are laid on later frames."""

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
    most_new: float = 0.06
    """One is drawn at once when this share of the head has come into the frame."""
    most_expression: float = 1.5
    expression_seconds: float = 0.4
    one_frame: float = 0.4
    """One is due when the landmarks' running mean has moved by so many millimetres. These are the mean's time constant,
    and the most weight that one frame has in it."""
    most_stale: float = 0.08
    """One is due when this share of the overlay no longer fits the frame."""
    urgent: float = 2.5
    """The multiple of one of those limits at which a key frame is replaced before it has faded in."""
    hole: float = 0.01
    hole_seconds: float = 0.5
    """One is due when this smaller share has not fitted for so long, unless the last was drawn for that reason."""
    flash: float = 0.15
    flash_seconds: float = 0.1
    """A jump of this log brightness is taken for a flash, in which none is drawn, until it has lasted so long."""
    passing_blur: float = 0.8
    """Millimetres. So much more blur than in the frame that the person was learned from is taken to pass."""
    most_blur: float = 0.35
    """A key frame that had so much of that is drawn once more."""
    remembered: int = 4
    near: float = 0.75
    """So many are kept. One serves again if the pose and the expression are within this share of their limits."""

    touched: tuple[float, float] = 0.3, 3
    """Grey levels of the overlay between which a cell comes to count as changed."""
    flow_noise: float = 0.12
    """Cells of optical flow in still hair, under a sensor's noise. Three times as much is trusted in full."""
    far_flow: tuple[float, float] = 6, 4
    """Cells of optical flow at which it is ignored, and still trusted. Further, it has matched some passing thing."""
    flow_blur: float = 1.5
    face_blur: float = 3
    """Cells over which the optical flow is smoothed, and over which the face's outline is."""
    off_face: tuple[float, float] = 0.6, 0.1
    """Values of the blurred face mask between which optical flow takes over from the mesh."""
    mismatch: tuple[float, float] = 0.34, 0.16
    """The differences in log colour from the key frame at which its overlay is gone, and starts to fade."""
    mismatch_blur: float = 1.2
    """Cells."""


@dataclass(frozen=True)
class OcclusionParameters:
    """Lengths are in cells."""

    occlusion: float = 0.01
    """The colour distance by which a face must be less like itself than in its key frame, to be searched at all."""
    clearer: float = 0.06
    """The fall in that distance which shows that something was in the way in the key frame, and brings a new one."""
    mismatch: float = 0.2
    """The difference in log colour from the key frame at which a cell surely shows something else."""
    noise: float = 0.02
    """The difference in log colour that says nothing."""
    least_area: float = 60
    """Of the face and the band round it. Less than this is left to fade by its mismatch alone."""
    thinnest: int = 2
    reach: int = 6
    gap: int = 3
    rim: int = 3
    """Radii: of the thinnest thing, over which its colour is averaged, of the holes in it, and of the face's rim."""
    relit: float = 0.6
    """The correlation of detail above which a patch has only changed its light."""
    longest: float = 5.0
    """Seconds for which a key frame is kept because something is in the way."""
    calm: float = 0.3
    """Seconds for which it is still kept once that has left the face, and may yet hide the hair."""


@dataclass(frozen=True)
class CarryingParameters:
    """The limits within which one frame's edit is passed on to the next. Lengths are in millimetres."""

    longest: float = 0.65
    """Seconds."""
    most_move: float = 8.0
    most_bend: float = 0.7
    """Of any landmark with the head, and the mean move of the rigid ones against it, which a turn brings."""
    bend_cell: float = 3.6
    """Of the grid on which the face's own motion is drawn."""
    cell: float = 5.6
    """Of the grid on which the pictures are compared."""
    mismatch: float = 0.15
    noise: float = 3
    most_cells: int = 2
    """No more cells than this may differ by that share of the person's brightness, and those grey levels."""
    easing: float = 0.16
    first_lag: float = 0.8
    """The seconds over which a drift is given up, and the share of it that the first frame keeps."""
    most_lag: tuple[float, float] = 6, 3
    """A drift of the first size is given up at once, and one of the second wholly by degrees."""
    opening: float = 40
    """Square millimetres by which the mouth may open, and keep the overlay inside it."""


@dataclass(frozen=True)
class OutlineParameters:
    """How colour corrects the outline that is carried from a key frame. Lengths are in cells of the warp's grid."""

    reach: float = 5
    """The most that it moves the outline."""
    spare: float = 2.0
    """The most that is erased beyond an outline that retreats. Colour has placed it, so a photo needs more."""
    nearby: float = 3.5
    """Pairs of cells, over which the colours of the person and of the background are averaged."""
    blur: float = 0.7
    noise: float = 30
    """Twice the RGB distance that tells nothing."""
    scatter: tuple[float, float] = 1.0, 0.4
    """The variance of the background's scores at which colour is ignored, and at which it is trusted."""
    arrival: float = 25
    arrived: tuple[float, float] = 0.45, 0.75
    """The grey levels by which a cell of the background has changed, and the shares of such cells between which
    something comes to count as having arrived. The lines of a wall that the head has moved along are fewer."""


KEYFRAMES, OCCLUSION = KeyframeParameters(), OcclusionParameters()
CARRYING, OUTLINE = CarryingParameters(), OutlineParameters()
