"""Packages import one way, in the order that docs/architecture.md and their docstrings give."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "src"

# Each child of a package may import only from the children that come before it.
ORDERS = {
    "tiptap_actors": "_kernel counters rules roster rollback net examples cli",
    "tiptap_actors.rollback": "parts step objects state replay timeline sync",
    "tiptap_actors.rollback.objects": (
        "options garbage_collector out_of_memory introspection adapters capture search format "
        "identity diff restore older_formats restore_planning part"
    ),
    "tiptap_actors.rollback.objects.capture": (
        "nodes paths scenery catalog walker changes loader hooks refusals"
    ),
    "tiptap_actors.net": (
        "reports limits transport messages timelines match pacing snapshot_transfer desyncs peer "
        "host guest internet"
    ),
}


def imported_names(node):
    """Yield the full name of all that a syntax tree imports, other than for annotations alone."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imported_names(child)


@pytest.mark.parametrize("package", ORDERS)
def test_no_module_imports_from_a_later_one(package):
    folder = SOURCE.joinpath(*package.split("."))
    children = ORDERS[package].split()
    backwards = []
    for position, child in enumerate(children):
        later = tuple(f"{package}.{name}." for name in children[position + 1 :])
        files = list((folder / child).rglob("*.py")) or [folder / f"{child}.py"]
        for file in files:
            names = imported_names(ast.parse(file.read_text("utf-8")))
            backwards += [(file.name, name) for name in names if f"{name}.".startswith(later)]
    assert backwards == []
