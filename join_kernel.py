"""Joins the kernel's files into one unit for Cython, since C inlines only within one.

A compiler's message names a line of the joined source, which the build leaves in `build/cython`.

A function that handles values, itself or through another, is compiled once for each width: `hit`
becomes `hit_16` and `hit_32`. In each, the type `Value` and `rows.limit` are fixed, so neither pays
for the other. The 32-bit copies follow the last file. If another module calls `hit`, a function of
that name picks the copy by its rows.

That entry first waits for any other thread's call on the rows; see `_kernel/threads.py`. If the
function is declared `nogil`, its entry also releases the GIL for a long run. Cython checks that
such a function, and every `noexcept` one, uses no Python objects.
"""

import ast
import re
import runpy
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

HEADER = (
    "# cython: infer_types=True, cdivision=True, auto_pickle=False\n"
    "# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False\n"
    "import cython\n"
    "from cython import address\n"
)
INNER_IMPORT = re.compile(r"^from tiptap_actors\._kernel\.(\w+) import (?:\([^)]*\)|.*)", re.M)
TABLE = re.compile(r": Sequence\[(\w+)\] = (_arrays\.records\(.*?\))")  # a pointer to its type
DECLARATION = re.compile(
    r"^(?:@cython\.locals\((?P<locals>[^)]*)\)\n)?(?P<keyword>cp?def) (?P<inline>inline )?"
    r"(?P<result>[\w*]+) (?P<name>\w+)\((?P<parameters>[^)]*)\)(?P<errors>.*?)(?P<nogil> nogil)?\n",
    re.M,
)
RELEASING = """\
if {}:
    try:
        with cython.nogil:
{}
    finally:
        end_busy(rows)
else:
{}"""


class Width(NamedTuple):
    bits: int
    value: str
    pointer: str
    limit: str


NARROW = Width(16, "u16", "cython.p_ushort", "NARROW_LIMIT")
WIDE = Width(32, "i32", "cython.p_int", "WIDE_LIMIT")


def join(kernel: Path) -> None:
    """Overwrites `__init__.py` and `__init__.pxd`, so give it a copy of the source."""
    code, declarations = read(kernel)
    package = "".join(path.read_text("utf-8") for path in kernel.parent.rglob("*.py"))
    joined = Kernel(code, declarations, set(re.findall(r"\b_kernel\.(\w+)\(", package)))
    (kernel / "__init__.py").write_text(joined.source(), "utf-8")
    (kernel / "__init__.pxd").write_text(joined.header(), "utf-8")


def read(kernel: Path) -> tuple[str, str]:
    code, declarations = [HEADER], []
    for name in INNER_IMPORT.findall((kernel / "__init__.py").read_text("utf-8")):
        source, declared = kernel / f"{name}.py", kernel / f"{name}.pxd"
        declarations.append(declared.read_text("utf-8") if declared.exists() else "")
        if name in DECLARED:  # these become C declarations, and stay plain modules for Python
            declarations.append(DECLARED[name](runpy.run_path(str(source))))
        else:
            text = INNER_IMPORT.sub("", source.read_text("utf-8"))
            code.append(TABLE.sub(r" = cython.cast(cython.pointer(\1), \2)", text))
    return "\n".join(code), "\n".join(declarations)


class Kernel:
    """The joined source. Only what other modules call goes in the header.

    Cython exports all that a header declares, and C would then compile every inline function once
    more, by itself. So the other functions get their C types as decorators.
    """

    def __init__(self, code: str, declarations: str, called: set[str]) -> None:
        self.lines, self.types = code.splitlines(True), DECLARATION.sub("", declarations)
        self.declared = {found["name"]: found for found in DECLARATION.finditer(declarations)}
        self.exported = [name for name in self.declared if name in called]
        self.spans = {
            node.name: slice(node.lineno - 1, node.end_lineno)
            for node in ast.parse(code).body
            if isinstance(node, ast.FunctionDef) and node.name in self.declared
        }
        self.columns = "|".join(re.findall(r"cdef Value\* (\w+)", self.types))
        self.by_width = self._functions_of_values()

    def _functions_of_values(self) -> set[str]:
        texts = {name: self._body(name) + self.declared[name][0] for name in self.spans}
        uses_values = re.compile(rf"\bValue\b|\brows\.(limit|{self.columns})\b")
        found = {name for name, text in texts.items() if uses_values.search(text)}
        calls = {name: set(re.findall(r"(?<![.\w])(\w+)\(", texts[name])) for name in texts}
        while callers := {name for name in texts.keys() - found if calls[name] & found}:
            found |= callers
        return found

    def _body(self, name: str) -> str:
        return "".join(self.lines[self.spans[name]])

    def source(self) -> str:
        lines = list(self.lines)
        for name, span in reversed(self.spans.items()):
            lines[span] = [self._copy(name, NARROW)]
        wide = [self._copy(name, WIDE) for name in self.spans if name in self.by_width]
        return "\n".join(["".join(lines), *wide, *map(self._entry, self.exported)])

    def header(self) -> str:
        entries = (
            "{keyword} {result} {name}({parameters}){errors}\n".format_map(self.declared[name])
            for name in self.exported
        )
        # Columns are cast where they are used, and an argument must have room for either width.
        columns = re.sub(r"\bValue\b", NARROW.value, self.types)
        return columns + re.sub(r"\bValue\b", WIDE.value, "".join(entries))

    def _copy(self, name: str, width: Width) -> str:
        """One function, with its C types, for one width."""
        found = self.declared[name]
        typed = re.findall(r"(?:^|,)\s*([^,]*[\w*]) (\w+)\s*(?=,|$)", found["parameters"])
        types = ", ".join([*(f"{each}={kind!r}" for kind, each in typed), found["locals"] or ""])
        errors = ERRORS[found["errors"].strip()]
        inline = "@cython.inline\n" if found["inline"] else ""
        if found["nogil"] or found["errors"] == " noexcept":
            errors += "@cython.nogil\n"
        result = {"void": "cython.void", "int": "i32", "bint": "cython.bint"}.get(found["result"])
        result = result or found["result"]
        decorators = f"@cython.cfunc\n{inline}@cython.returns({result})\n{errors}"
        text = f"{decorators}@cython.locals({' '.join(types.split())})\n{self._body(name)}"
        text = re.sub(r"(?<![.\w])(\w+)\(", lambda call: f"{self._named(call[1], width)}(", text)
        text = re.sub(rf"\brows\.({self.columns})\b", rf"cython.cast({width.pointer}, \g<0>)", text)
        return re.sub(r"\bValue\b", width.value, re.sub(r"\brows\.limit\b", width.limit, text))

    def _named(self, name: str, width: Width) -> str:
        if name in self.by_width:
            return f"{name}_{width.bits}"
        return f"{name}_any" if name in self.exported else name

    def _entry(self, name: str) -> str:
        """What other modules call. Counters have no rows, and use 16 bits."""
        found = self.declared[name]
        arguments = ", ".join(re.findall(r"(\w+)\s*(?:,|$)", found["parameters"]))
        give = "" if found["result"] == "void" else "return "
        narrow, wide = (f"{give}{self._named(name, w)}({arguments})" for w in (NARROW, WIDE))
        body = narrow
        if arguments.startswith("rows"):
            if narrow != wide:
                body = f"if rows.limit == NARROW_LIMIT:\n    {narrow}\nelse:\n    {wide}"
            if found["nogil"]:
                begin = "begin_batch(rows, count)" if "count" in arguments else "begin_tick(rows)"
                body = RELEASING.format(begin, indent(body, " " * 12), indent(body, " " * 4))
            else:
                body = f"{self._named('wait_for', NARROW)}(rows)\n{body}"
        return f"def {name}({arguments}):\n{indent(body, ' ' * 4)}\n"


def enum_of(constants: dict) -> str:
    members = [f"    {name} = {value}\n" for name, value in constants.items() if name.isupper()]
    return "cdef enum:\n" + "".join(members)


def structs_of(records: dict) -> str:
    return "".join(
        f"cdef struct {name}:\n" + "".join(f"    int64_t {field}\n" for field in record._fields)
        for name, record in records.items()
        if hasattr(record, "_fields")
    )


DECLARED = {"bits": enum_of, "records": structs_of}
ERRORS = {
    "": "",
    "noexcept": "@cython.exceptval(check=False)\n",
    "except -1": "@cython.exceptval(-1)\n",
}
