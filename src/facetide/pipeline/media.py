"""Sending a request to the medium that its input is in. A photo's job imports nothing of clips or scans."""

from typing import TYPE_CHECKING, Union

from facetide.io.images.photo import PhotoSource
from facetide.io.meshes.recognition import is_scan
from facetide.io.video.reading import is_clip
from facetide.pipeline.photo import change_photo
from facetide.pipeline.progression import Progression
from facetide.pipeline.request import Request
from facetide.settings.options import Medium

if TYPE_CHECKING:
    from facetide.pipeline.clips.clip import ChangedClip
    from facetide.pipeline.scans.scan import ScanProgression

Result = Union[Progression, "ChangedClip", "ScanProgression"]


def medium_of(source: PhotoSource) -> Medium:
    """Whether an input is a photo, a clip or a scan."""
    return "clip" if is_clip(source) else "scan" if is_scan(source) else "photo"


def changed(request: Request, medium: Medium) -> Result:
    """The result of a request. Its face is found, but nothing is drawn until that is asked for."""
    if medium == "clip":
        from facetide.pipeline.clips.clip import change_clip

        return change_clip(request)
    if medium == "scan":
        from facetide.pipeline.scans.scan import change_scan

        return change_scan(request, request.source)  # type: ignore[arg-type]
    return change_photo(request)
