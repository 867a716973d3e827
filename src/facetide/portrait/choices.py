"""The names of what a portrait can wear. The command line's help reads them, so no numerical library is imported."""

HAIRSTYLES = {
    "male": ("short", "parted", "fringe", "curly", "coiled", "shaved"),
    "female": ("long", "bob", "tied", "wavy", "curly", "coiled"),
}
FACIAL_HAIR = ("none", "stubble", "moustache", "goatee", "beard")
