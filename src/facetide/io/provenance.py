"""The mark that every output carries: that it is synthetic, and how it was made."""

from html import escape

SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
"""IPTC's term for captured media that a trained model has altered."""
MAKER = "made by facetide"
_LONGEST_DESCRIPTION = 8000
"""The most characters. Even escaped, they fit the 64 kB of a JPEG segment."""


def printable(text: str) -> str:
    """The text with a space for each line break or control code."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def notice(description: str) -> str:
    """One printable line that says what a result is and how it was made."""
    how = printable(description[:_LONGEST_DESCRIPTION])
    return f"Synthetic prediction {MAKER}, not evidence of identity. {how}".strip()


def comment(description: str) -> str:
    """The whole mark on one line, for formats that hold only a comment."""
    return f"{notice(description)} DigitalSourceType: {SOURCE_TYPE}"


def xmp_packet(description: str) -> bytes:
    """The whole mark as an XMP packet."""
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about=""
 xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
<Iptc4xmpExt:DigitalSourceType>{SOURCE_TYPE}</Iptc4xmpExt:DigitalSourceType>
<xmp:CreatorTool>facetide</xmp:CreatorTool>
<dc:description><rdf:Alt><rdf:li xml:lang="x-default">{escape(notice(description))}</rdf:li></rdf:Alt></dc:description>
</rdf:Description>
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
