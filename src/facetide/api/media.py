"""Sending a request to the medium that its input is in."""

from facetide.api.photo import PhotoOptions, change_photo
from facetide.api.progression import Progression
from facetide.api.request import Request

Result = Progression


def carry_out(request: Request, for_photo: PhotoOptions) -> Result:
    result = change_photo(request, for_photo)
    if request.output is not None:
        result.save(request.output)
    return result
