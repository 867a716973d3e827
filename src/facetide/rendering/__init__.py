"""Drawing a Change into a photo, a host, a clip or a scan."""
