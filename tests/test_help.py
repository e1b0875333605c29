"""`help()` shows real signatures, which compiled code has only if they are written down."""

import ast
import inspect
import sys
from pathlib import Path

import pytest

from tiptap_actors import Batch, Resources, Respawn, Roster, damage, friendly
from tiptap_actors.rollback import Timeline


def declared(owner):
    """The parameters of each of its public functions, as the source has them."""
    source = Path(sys.modules[owner.__module__].__file__)
    tree = ast.parse(source.with_name(source.name.partition(".")[0] + ".py").read_text("utf-8"))
    (node,) = [node for node in tree.body if getattr(node, "name", "") == owner.__name__]
    for function in node.body if isinstance(node, ast.ClassDef) else [node]:
        if isinstance(function, ast.FunctionDef) and not function.decorator_list:
            arguments = function.args
            names = [each.arg for each in (*arguments.args, arguments.vararg) if each]
            yield function.name, names, list(map(ast.literal_eval, arguments.defaults))


@pytest.mark.parametrize("owner", [Resources, Respawn, Roster, Batch, Timeline, damage, friendly])
def test_signatures_match_the_source(owner):
    shown, written = {}, {}
    for name, parameters, defaults in declared(owner):
        if name == owner.__name__:
            function = owner
        elif name == "__init__" and owner is not Batch:  # nobody makes a Batch
            function, parameters = owner, parameters[1:]
        elif name.startswith("_"):
            continue
        else:
            function = getattr(owner, name)
        found = inspect.signature(function).parameters
        shown[name] = list(found), [p.default for p in found.values() if p.default is not p.empty]
        written[name] = parameters, defaults
    assert shown == written != {}
