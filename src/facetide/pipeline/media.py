"""Sending a request to the medium that its input is in. A photo's job imports nothing of clips or scans."""

from typing import TYPE_CHECKING, Union

from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.handouts.handouts import Handouts
from facetide.io.meshes.reading import is_scan
from facetide.io.video.reading import is_clip
from facetide.pipeline.clips.options import ClipOptions
from facetide.pipeline.photo import PhotoOptions, change_photo
from facetide.pipeline.progression import Progression, of_photo
from facetide.pipeline.request import Request

if TYPE_CHECKING:
    from facetide.pipeline.clips.clip import ChangedClip
    from facetide.pipeline.scans.scan import ScanProgression

Result = Union[Progression, "ChangedClip", "ScanProgression"]


def _changed(request: Request, for_photo: PhotoOptions, for_clip: ClipOptions) -> Result:
    of_scan = is_scan(request.source)
    if for_photo and (of_scan or is_clip(request.source)):
        raise UsageError(f"{request.source!s}: into, also, relative, protect and turn are for photos. Leave them out.")
    if is_clip(request.source):
        from facetide.pipeline.clips.clip import change_clip

        return change_clip(request, for_clip)
    if for_clip:
        raise UsageError("track, groups, level, retime and motion are for clips. Leave them out.")
    if of_scan:
        from facetide.pipeline.scans.scan import change_scan

        return change_scan(request, request.source)  # type: ignore[arg-type]
    return change_photo(request, for_photo)


@one_blas_thread()
def carry_out(
    request: Request, for_photo: PhotoOptions, for_clip: ClipOptions, handouts: Handouts | None = None
) -> Result:
    if handouts and (is_scan(request.source) or is_clip(request.source)):
        raise UsageError(f"{request.source!s}: a poster, layers and a report are for photos. Leave them out.")
    if handouts is not None:
        handouts.check(request.output, for_photo.inputs(request))
    result = _changed(request, for_photo, for_clip)
    if handouts:
        handouts.write(of_photo(result), request.output)
    elif request.output is not None:
        result.save(request.output)
    return result
