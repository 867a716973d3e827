import random

import pytest

from facetide.studio.merging import ConflictError, merged

BASE = {"to": None, "notice": {"name": "", "contact": ""}, "edit": {"chin-y": 1}, "also": [{"file": "a", "age": 3}]}


def test_changes_to_different_settings_are_both_kept_in_either_order():
    generator = random.Random(0)
    for _ in range(200):
        base = {key: generator.randrange(3) for key in "abcdef"}
        own = generator.sample("abcdef", 3)
        changes = {key: generator.randrange(3) for key in base}
        first, second = (base | {k: v for k, v in changes.items() if (k in own) == side} for side in (True, False))
        assert merged(base, first, second) == merged(base, second, first) == changes
        assert merged(first, base, changes) == second  # undoing takes back only its own


def test_lists_and_named_amounts_take_what_each_window_added_and_removed():
    first = BASE | {"also": [*BASE["also"], {"file": "b"}], "edit": {}}
    second = BASE | {"also": [{"file": "c"}], "edit": {"chin-y": 1, "nose-x": 2}}
    together = merged(BASE, first, second)
    assert (together["also"], together["edit"]) == ([{"file": "c"}, {"file": "b"}], {"nose-x": 2})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"to": 30}, {"to": 40}),
        ({"edit": {}}, {"edit": {"chin-y": 2}}),
        ({"also": [{"file": "a", "age": 4}]}, {"also": [{"file": "a", "age": 5}]}),
        ({"also": [{"file": "a", "age": 4}]}, {"also": []}),
    ],
)
def test_two_values_for_one_setting_are_a_conflict(first, second):
    with pytest.raises(ConflictError):
        merged(BASE, BASE | first, BASE | second)
