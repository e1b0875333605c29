"""A fingerprint covers every value of the model, and outlives additions to the model."""

from collections import namedtuple

import pytest
from roster.support.games import GOLDEN

from tiptap_actors import Rules
from tiptap_actors.rules.fingerprint import fingerprint
from tiptap_actors.rules.rules import model_of

FILES = sorted(GOLDEN.glob("*.toml"))


def with_a_new_field(value, classes):
    if not isinstance(value, tuple):
        return value
    items = [with_a_new_field(item, classes) for item in value]
    if not hasattr(value, "_fields"):
        return tuple(items)
    name, defaults = type(value).__name__, [*value._field_defaults.values(), 7]
    defaults = [with_a_new_field(each, classes) for each in defaults]
    if name not in classes:
        classes[name] = namedtuple(name, [*value._fields, "added"], defaults=defaults)
    return classes[name](*items)


@pytest.mark.parametrize("path", FILES)
def test_a_field_added_to_every_record_counts_only_once_it_is_used(path):
    rules = Rules.load(path)
    grown = with_a_new_field(model_of(rules), {})
    assert fingerprint(grown) == rules.fingerprint
    assert fingerprint(grown._replace(added=8)) != rules.fingerprint


def each_one_change(value):
    if not isinstance(value, tuple) or not value:
        yield value + "?" if isinstance(value, str) else (value or 0) + 1
        return
    for at, item in enumerate(value):
        for changed in each_one_change(item):
            yield getattr(value, "_make", tuple)([*value[:at], changed, *value[at + 1 :]])


@pytest.mark.parametrize("path", FILES)
def test_every_value_counts(path):
    model = model_of(Rules.load(path))
    models = [model, *each_one_change(model)]
    assert len(set(map(fingerprint, models))) == len(models) > 100
