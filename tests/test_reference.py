import inspect
import re
from pathlib import Path

import pytest

import facetide

PAGE = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name in facetide.__all__ if name.islower()])
def test_each_function_is_listed_with_its_true_arguments(name):
    listed = re.search(rf"`{name}\(([\w\s,*]+)\)`", PAGE)[1]
    assert re.findall(r"\w+", listed) == list(inspect.signature(getattr(facetide, name)).parameters)


@pytest.mark.parametrize("name", facetide.__all__)
def test_each_public_name_has_a_docstring_of_its_own(name):
    assert not getattr(facetide, name).__doc__.startswith(f"{name}(")  # as a dataclass makes up


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
    assert list(names["arrays"]) == ["0", "50", "100"]
    assert {"at-70.png", "head.glb", "poster.pdf", "forty.png"} <= {path.name for path in tmp_path.iterdir()}
