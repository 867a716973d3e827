"""What is written besides the picture: a poster, layers and a report."""
