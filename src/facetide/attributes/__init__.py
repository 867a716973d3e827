"""What can be changed in a person. Each attribute makes a Change, and settings/record.py lists them."""
