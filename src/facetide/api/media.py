"""Sending a request to the medium that its input is in."""

from facetide.api.clip import ChangedClip, ClipOptions, change_clip
from facetide.api.photo import PhotoOptions, change_photo
from facetide.api.progression import Progression
from facetide.api.request import Request
from facetide.errors import UsageError
from facetide.io.video import is_clip

Result = Progression | ChangedClip


def _changed(request: Request, for_photo: PhotoOptions, for_clip: ClipOptions) -> Result:
    if is_clip(request.source):
        if for_photo:
            raise UsageError(f"{request.source}: into, also, relative and turn are for photos. Leave them out.")
        return change_clip(request, for_clip)
    if for_clip:
        raise UsageError("track, groups, level, retime and motion are for clips. Leave them out.")
    return change_photo(request, for_photo)


def carry_out(request: Request, for_photo: PhotoOptions, for_clip: ClipOptions) -> Result:
    result = _changed(request, for_photo, for_clip)
    if request.output is not None:
        result.save(request.output)
    return result
