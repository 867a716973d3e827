"""From a request and the faces that it names to a photo, a clip or a scan."""
