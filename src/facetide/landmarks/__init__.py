"""Finding faces and their landmarks with MediaPipe's networks."""
