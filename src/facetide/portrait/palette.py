"""The colours that a case file records, as they look in the portrait's light. Values are sRGB."""

Colour = tuple[int, int, int]

EYE_COLOURS: dict[str, Colour] = {
    "dark-brown": (42, 30, 25),
    "brown": (68, 47, 34),
    "hazel": (88, 72, 48),
    "green": (82, 90, 66),
    "grey": (94, 98, 99),
    "blue": (88, 98, 110),
}
HAIR_COLOURS: dict[str, Colour] = {
    "black": (32, 29, 28),
    "dark-brown": (54, 43, 37),
    "brown": (82, 63, 50),
    "light-brown": (117, 93, 74),
    "blond": (164, 136, 107),
    "red": (128, 82, 56),
    "grey": (140, 138, 135),
    "white": (205, 202, 196),
}
SKIN_COLOURS: dict[str, Colour] = {
    "fair": (214, 178, 162),
    "light": (202, 163, 143),
    "medium": (190, 148, 119),
    "tan": (166, 123, 94),
    "brown": (130, 92, 69),
    "dark": (92, 65, 52),
}


def colour_of(text: str, palette: dict[str, Colour]) -> Colour | None:
    """The colour that a name in the palette or `#rrggbb` stands for. Empty text is None."""
    if not text.startswith("#"):
        return palette.get(text)
    red, green, blue = bytes.fromhex(text[1:])
    return red, green, blue
