from pathlib import Path

import facetide
from facetide.studio import wording


def test_each_piece_of_advice_that_the_page_rewords_is_still_given_somewhere():
    files = {*Path(facetide.__file__).parent.rglob("*.py")} - {Path(wording.__file__)}
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    assert [advice for advice in wording._ON_THE_SCREEN if advice.removesuffix(": ") not in source] == []
