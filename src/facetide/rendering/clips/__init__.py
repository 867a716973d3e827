"""Drawing a Change into frame after frame."""
