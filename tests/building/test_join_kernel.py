"""The build's join of the kernel, on a kernel of a few lines and on the real one."""

import ast
import runpy
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
JOIN = runpy.run_path(str(ROOT / "join_kernel.py"))
ROWS = "class Rows:\n    pass\n"
ROWS_DECLARED = "cdef class Rows:\n    cdef Value* levels\n    cdef int* tags\n"
PEEK = "def peek(rows, row):\n    return rows.levels[row]\n"
PEEK_DECLARED = "cdef int peek(Rows rows, i64 row) noexcept\n"


@pytest.fixture
def join(tmp_path):
    """Joins `rows` with a file `mine`, and gives the joined functions' source by name."""
    folder = tmp_path / "_kernel"
    folder.mkdir()

    def run(source, declarations, rows=ROWS, called="peek"):
        listed = [f"from tiptap_actors._kernel.{name} import *\n" for name in ("rows", "mine")]
        (folder / "__init__.py").write_text("".join(listed))
        (folder / "rows.py").write_text(rows)
        (folder / "rows.pxd").write_text(ROWS_DECLARED)
        (folder / "mine.py").write_text(source)
        (folder / "mine.pxd").write_text(declarations)
        (tmp_path / "caller.py").write_text(f"_kernel.{called}()\n")
        JOIN["join"](folder)
        return functions_in(folder)

    return run


def functions_in(folder):
    statements = ast.parse((folder / "__init__.py").read_text("utf-8")).body
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    assert len({each.name for each in functions}) == len(functions)
    return {each.name: ast.unparse(each) for each in functions}


@pytest.mark.parametrize("name", ["rows", "roster_rows", "r"])
@pytest.mark.parametrize("is_first", [True, False])
def test_the_rows_are_known_by_their_type(join, name, is_first):
    parameters = f"{name}, row" if is_first else f"row, {name}"
    typed = f"Rows {name}, i64 row" if is_first else f"i64 row, Rows {name}"
    joined = join(
        f"def peek({parameters}):\n    return min({name}.levels[row], {name}.limit)\n",
        f"cdef int peek({typed}) noexcept\n",
    )
    assert f"min(cython.cast(cython.p_int, {name}.levels)[row], WIDE_LIMIT)" in joined["peek_32"]
    assert f"cython.cast(cython.p_ushort, {name}.levels)[row], NARROW_LIMIT" in joined["peek_16"]
    assert f"wait_for({name})\n    if {name}.limit == NARROW_LIMIT:" in joined["peek"]
    assert f"return peek_32({parameters})" in joined["peek"]


def test_a_name_or_a_comment_does_not_make_rows(join):
    source = 'def peek(rows):\n    """Not rows.levels, nor a Value."""\n    return rows.levels\n'
    joined = join(source, "cdef int peek(Totals rows) noexcept\n")
    assert joined.keys() == {"peek", "peek_any"}
    assert joined["peek_any"].endswith("return rows.levels")


def test_a_caller_is_copied_too_unless_it_only_has_a_variable_of_that_name(join):
    source = "def calls(rows):\n    return peek(rows, 0)\ndef shadows(peek):\n    return peek\n"
    declared = "cdef int calls(Rows rows) noexcept\ncdef int shadows(i64 peek) noexcept\n"
    joined = join(PEEK + source, PEEK_DECLARED + declared, called="calls")
    assert joined["calls_32"].endswith("return peek_32(rows, 0)")
    assert joined["shadows"].endswith("return peek")
    assert "peek" not in joined


@pytest.mark.parametrize(
    ("name", "begin"), [("count", "begin_batch(rows, count)"), ("discount", "begin_tick(rows)")]
)
def test_only_a_parameter_named_count_is_the_length_of_a_batch(join, name, begin):
    joined = join(
        f"def peek(rows, {name}):\n    pass\n",
        f"cdef void peek(\n    Rows rows, i64 {name},\n) noexcept nogil\n",
    )
    assert f"if {begin}:" in joined["peek"]


@pytest.mark.parametrize(
    ("errors", "decorator"),
    [("except -1", "-1, check=False"), ("except? -1", "-1, check=True"), ("except 7", "7, check")],
)
def test_an_error_value_is_kept(join, tmp_path, errors, decorator):
    joined = join(PEEK, f"cdef int peek(Rows rows, i64 row) {errors}  # a comment\n")
    assert f"@cython.exceptval({decorator}" in joined["peek_16"]
    assert f"i64 row) {errors}\n" in (tmp_path / "_kernel/__init__.pxd").read_text()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Rows:\n    pass", "mine.py:3: Rows is also defined at rows.py:1"),
        ("peek = 1", "mine.py:3: peek is also defined at mine.py:1"),
        ("from a import b\nfrom c import b", "mine.py:4: b is also defined"),
        ("peek_32 = 1", "mine.py:3: the join needs the name peek_32"),
        ("from tiptap_actors._kernel.rows import Rows as R", "mine.py:3: import as"),
        ("from tiptap_actors._kernel import rows", "mine.py:3: import as"),
        ("def f():\n    from .rows import Rows", "mine.py:4: import as"),
        ("def undeclared(rows: Rows):\n    pass", "mine.py:3: this takes Rows"),
        ("class Log:\n    def f(self):\n        peek(1, 2)", "mine.py:5: this calls peek"),
    ],
)
def test_source_that_cannot_be_joined_is_refused_with_its_place(join, source, message):
    with pytest.raises(JOIN["JoinError"], match=message):
        join(PEEK + source, PEEK_DECLARED)


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ("\ncdef int peek(Rows rows, i64 row) except *", "pxd:2: cannot read the declaration"),
        ("cdef int peek(Rows rows, i64 row=0)", "pxd:1: cannot read the parameter"),
        ("@cython.locals(a b)\n" + PEEK_DECLARED, "pxd:1: cannot read this @cython.locals"),
        ("cdef int peek(Rows rows, i64 place)", "pxd:1: peek is defined with other parameters"),
        ("cdef int peek(Rows rows, Rows row)", "pxd:1: peek takes two Rows"),
        ("cdef Rows peek(Rows rows, i64 row)", "pxd:1: peek may have Rows only"),
        ("cdef int peek(Rows rows, Argument row) noexcept nogil", "pxd:1: peek is a batch"),
        (PEEK_DECLARED * 2, "pxd:2: peek is also declared at mine.pxd:1"),
        (PEEK_DECLARED + "cdef int poke()", "pxd:2: poke is declared, but"),
        (PEEK_DECLARED + "cdef class Log:\n\n    cdef Value last", "pxd:4: outside a function"),
        (PEEK_DECLARED + "cdef class Log:\n    cdef Rows rows", "pxd:3: Rows may be the type"),
    ],
)
def test_a_declaration_that_cannot_be_joined_is_refused_with_its_place(join, declarations, message):
    with pytest.raises(JOIN["JoinError"], match=f"mine.{message}"):
        join(PEEK, declarations)


@pytest.mark.parametrize("use", ["other = rows", "print(rows)", "peek(row, rows)", "rows = None"])
def test_rows_cannot_go_where_their_type_is_unknown(join, use):
    with pytest.raises(JOIN["JoinError"], match="mine.py:2: rows may be used only"):
        join(f"def peek(rows, row):\n    {use}\n", PEEK_DECLARED)


def test_an_annotation_of_rows_must_be_declared_too(join):
    with pytest.raises(JOIN["JoinError"], match="must declare its parameter rows as Rows"):
        join("def peek(rows: Rows):\n    pass\n", "cdef int peek(rows)\n")


def test_a_default_is_refused_since_the_entry_would_lose_it(join):
    with pytest.raises(JOIN["JoinError"], match="mine.pxd:1: peek may have no decorator"):
        join(PEEK.replace("row)", "row=0)"), PEEK_DECLARED)


def test_a_method_of_the_rows_cannot_read_values(join):
    method = "class Rows:\n    def life(self):\n        return self.levels[0]\n"
    with pytest.raises(JOIN["JoinError"], match="rows.py:3: this reads a column of values"):
        join(PEEK, PEEK_DECLARED, rows=method)


def test_a_file_that_is_not_listed_is_refused(join, tmp_path):
    (tmp_path / "_kernel/forgotten.py").touch()
    with pytest.raises(JOIN["JoinError"], match="forgotten.py:1: .* does not list this file"):
        join(PEEK, PEEK_DECLARED)


def test_the_real_kernel_joins(tmp_path):
    folder = shutil.copytree(ROOT / "src/tiptap_actors/_kernel", tmp_path / "_kernel")
    (tmp_path / "caller.py").write_text("_kernel.hit()\n")
    JOIN["join"](folder)
    assert {"hit", "hit_16", "hit_32", "team_at"} <= functions_in(folder).keys()
