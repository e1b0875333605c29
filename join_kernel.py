"""This script joins the kernel's files into one module, since C inlines only within one.

`setup.py` calls `join` on a copy of the source. A compiler's message about the kernel names a line
of the joined source, which the build leaves in `build/cython`.

Two widths
----------
A roster stores each *value* (a level, an amount or a tick count) in 16 bits or in 32. The kernel is
written once, with the C type `Value`. A function that handles values, itself or through another,
gets a *copy* for each width: `hit` becomes `hit_16` and `hit_32`. In each copy the type `Value` and
the `limit` of the rows are fixed, so neither width pays for the other. The 32-bit copies follow the
last file. Any other function has a single copy.

Entries
-------
If another module calls `_kernel.hit`, the join also writes an *entry* with that name:

    def hit(rows, source, target, amount, damage_type, team):
        wait_for_any(rows)
        if rows.limit == NARROW_LIMIT:
            return hit_16(rows, source, target, amount, damage_type, team)
        else:
            return hit_32(rows, source, target, amount, damage_type, team)

An entry takes over its function's name, so a single copy gets the ending `_any`.

The entry first waits for any other thread's call on the rows; see `_kernel/threads.py`. If the
function is declared `nogil`, its entry also releases the GIL for a long run. That run is a batch if
the function has a parameter named `count`, and otherwise a tick. Cython checks that such a
function, and every `noexcept` one, uses no Python objects.

Only the entries are declared in the *header*, the joined .pxd. Cython exports all that a header
declares, and C would then compile every inline function once more, by itself. So the copies get
their C types as decorators.

The three steps
---------------
`Kernel` reads the files, `Checker` checks them, and `Writer` writes the joined source and header.
The join knows the rows by their declared type, `Rows`, whatever the parameter is called. Anything
that it could not translate with certainty raises `JoinError`, which names the file and the line.
"""

import ast
import copy
import re
import runpy
from collections.abc import Container, Iterator
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

PACKAGE = "tiptap_actors._kernel"
SOURCE_PREAMBLE = (
    "# cython: infer_types=True, cdivision=True, auto_pickle=False\n"
    "# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False\n"
    "import cython\n"
    "from cython import address\n"
)
# Two templates for the body of an entry
CHOOSING_THE_WIDTH = """\
if {is_narrow}:
    {narrow_call}
else:
    {wide_call}"""
RELEASING_THE_GIL = """\
if {begin}:
    try:
        with cython.nogil:
{without_gil}
    finally:
        end_busy({rows})
else:
{with_gil}"""


VALUE = re.compile(r"\bValue\b")


class Width(NamedTuple):
    """What the copies of one width use in place of `Value`, `Value*` and `rows.limit`."""

    bits: int
    value_type: str
    pointer_type: str
    limit: str

    def replace_value_type(self, c_text: str) -> str:
        """Return C types or declarations with this width's type in place of `Value`."""
        return VALUE.sub(self.value_type, c_text)


NARROW = Width(16, "u16", "cython.p_ushort", "NARROW_LIMIT")
WIDE = Width(32, "i32", "cython.p_int", "WIDE_LIMIT")


class JoinError(Exception):
    """The kernel has something that the join cannot translate."""

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")


def join(folder: Path) -> None:
    """Overwrite the kernel's `__init__.py` and `__init__.pxd`. The folder must be a copy.

    Raises JoinError, and writes nothing, if the kernel cannot be joined.
    """
    kernel = Kernel(folder)
    Checker(kernel).check_all()
    writer = Writer(kernel)
    source = writer.source()
    header = writer.header()
    (folder / "__init__.py").write_text(source, "utf-8")
    (folder / "__init__.pxd").write_text(header, "utf-8")


# Reading the .pxd files. They are not Python, so each statement must match one of these patterns.

# For example: `cdef Value taken(Value level, Value amount) noexcept`
FUNCTION = re.compile(
    r"(?:@cython\.locals\((?P<locals>[^()]*)\)\s+)?(?P<keyword>cp?def) (?P<inline>inline )?"
    r"(?P<result>\w+) (?P<name>\w+)\((?P<parameters>[^()]*)\)"
    r"(?P<errors> noexcept| except\?? -?\d+)?(?P<nogil> nogil)?"
)
PARAMETER = re.compile(r"(?:(?P<type>(?:const )?\w+\**) )?(?P<name>\w+)")
CLASS = re.compile(r"(?:@.*\n)*cdef class (?P<name>\w+):\n")
IMPORT_TYPE_OR_VARIABLE = re.compile(r"(from \S+ )?cimport .*|ctypedef .*|cdef \w+ \w+(\[\w+\])?")
VALUE_COLUMN = re.compile(r" +cdef Value\* (?P<name>\w+)")


class Declaration(NamedTuple):
    """What a .pxd says of one function, and where it says so."""

    path: Path
    line: int
    keyword: str  # "cdef" or "cpdef"
    is_inline: bool
    result: str  # a C type
    name: str
    parameters: dict[str, str | None]  # the C type of each, or None for a Python object
    locals: dict[str, str]  # the C type of each variable in its `@cython.locals`
    errors: str  # such as "noexcept", "except -1" or nothing
    is_nogil: bool

    def error(self, problem: str) -> JoinError:
        """Return an error that points to this declaration, and starts with the function's name."""
        return JoinError(self.path, self.line, f"{self.name} {problem}")

    def parameters_of_type(self, c_type: str) -> list[str]:
        return [name for name, declared in self.parameters.items() if declared == c_type]

    def mentions_value(self) -> bool:
        """Return whether the result, a parameter or a variable has the type `Value` in it."""
        c_types = [self.result, *self.parameters.values(), *self.locals.values()]
        return any(VALUE.search(c_type or "") for c_type in c_types)

    def decorators(self, width: Width) -> list[str]:
        """Return the decorators that give a function these C types without a header."""
        spellings = {"void": "cython.void", "int": "i32", "bint": "cython.bint"}
        decorators = ["cython.cfunc"]
        if self.is_inline:
            decorators.append("cython.inline")
        decorators.append(f"cython.returns({spellings.get(self.result, self.result)})")

        if self.errors == "noexcept":
            decorators.append("cython.exceptval(check=False)")
        elif self.errors:
            keyword, error_value = self.errors.split()
            decorators.append(f"cython.exceptval({error_value}, check={keyword == 'except?'})")
        if self.is_nogil or self.errors == "noexcept":
            decorators.append("cython.nogil")

        # A parameter's type is quoted, since one such as `const i64*` is not a Python expression.
        typed_names = [f"{name}={c_type!r}" for name, c_type in self.parameters.items() if c_type]
        typed_names += [f"{name}={c_type}" for name, c_type in self.locals.items()]
        decorators.append(f"cython.locals({', '.join(typed_names)})")
        return [width.replace_value_type(decorator) for decorator in decorators]

    def header_line(self) -> str:
        """Return the declaration of the function's entry, whose types hold either width."""
        parameters = ", ".join(
            f"{c_type} {name}" if c_type else name for name, c_type in self.parameters.items()
        )
        line = f"{self.keyword} {self.result} {self.name}({parameters}) {self.errors}"
        return WIDE.replace_value_type(line.rstrip())


def pxd_statements(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the first line's number and the text of each top-level statement of a .pxd.

    The text includes the statement's decorators, and has no comments.
    """
    first_line = 0
    lines: list[str] = []  # of the statement so far
    for number, text in enumerate(path.read_text("utf-8").splitlines(), 1):
        code = text.partition("#")[0].rstrip()
        has_more_than_decorators = any(
            starts_at_margin(line) and not line.startswith("@") for line in lines
        )
        if starts_at_margin(code) and has_more_than_decorators:
            yield first_line, "\n".join(lines).rstrip()
            lines = []

        if lines:
            lines.append(code)
        elif code:
            first_line = number
            lines = [code]
    if lines:
        yield first_line, "\n".join(lines).rstrip()


def starts_at_margin(code: str) -> bool:
    """Return whether a line begins a statement or a decorator, and does not continue one."""
    return code != "" and not code.startswith((" ", ")"))


def parse_declaration(path: Path, line: int, statement: re.Match[str]) -> Declaration:
    """Return the declaration for a statement that has matched `FUNCTION`. Raises JoinError."""
    parameters = {}
    for text in statement["parameters"].split(","):
        text = text.strip()
        if not text:  # after a trailing comma, or in empty brackets
            continue
        parameter = PARAMETER.fullmatch(text)
        if parameter is None:
            raise JoinError(path, line, f"cannot read the parameter {text!r}")
        parameters[parameter["name"]] = parameter["type"]

    try:
        keywords = parse_expression(f"locals({statement['locals'] or ''})").keywords
    except SyntaxError:
        raise JoinError(path, line, "cannot read this @cython.locals") from None

    return Declaration(
        path=path,
        line=line,
        keyword=statement["keyword"],
        is_inline=bool(statement["inline"]),
        result=statement["result"],
        name=statement["name"],
        parameters=parameters,
        locals={keyword.arg: ast.unparse(keyword.value) for keyword in keywords},
        errors=(statement["errors"] or "").strip(),
        is_nogil=bool(statement["nogil"]),
    )


# Two files are not joined. They become C declarations, and stay plain modules for Python.


def declare_constants(module_globals: dict) -> str:
    """Return a C enum with each upper-case name of `constants.py`."""
    lines = ["cdef enum:\n"]
    for name, value in module_globals.items():
        if name.isupper():
            lines.append(f"    {name} = {value}\n")
    return "".join(lines)


def declare_records(module_globals: dict) -> str:
    """Return a C struct for each named tuple of `records.py`."""
    lines = []
    for name, record in module_globals.items():
        if hasattr(record, "_fields"):
            lines.append(f"cdef struct {name}:\n")
            lines += [f"    int64_t {field}\n" for field in record._fields]
    return "".join(lines)


DECLARERS_BY_FILE = {"constants": declare_constants, "records": declare_records}


# Reading the .py files


def parse_file(path: Path) -> ast.Module:
    return ast.parse(path.read_text("utf-8"), str(path))


def parse_expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def is_name(node: ast.AST | None, names: Container[str]) -> bool:
    """Return whether a node is a plain name, and one of these."""
    return isinstance(node, ast.Name) and node.id in names


def imports_from_kernel(node: ast.AST) -> bool:
    """Return whether a node imports any part of the kernel, in any form."""
    if isinstance(node, ast.Import):
        return any(alias.name.startswith(PACKAGE) for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        imported = [f"{node.module}.{alias.name}" for alias in node.names]
        is_relative = node.level > 0
        return is_relative or any(name.startswith(PACKAGE) for name in imported)
    return False


def is_plain_import(node: ast.AST) -> bool:
    """Return whether this is `from tiptap_actors._kernel.FILE import names`, with no `as`."""
    if not isinstance(node, ast.ImportFrom) or not (node.module or "").startswith(f"{PACKAGE}."):
        return False
    return not any(alias.asname for alias in node.names)


def names_bound_by(statement: ast.stmt) -> dict[str, str | None]:
    """Return the global names that a statement binds, and for an import what each stands for."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return {statement.name: None}
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        module = getattr(statement, "module", "")
        return {alias.asname or alias.name: f"{module}.{alias.name}" for alias in statement.names}
    return dict.fromkeys(assigned_names(statement))


def assigned_names(tree: ast.AST) -> set[str]:
    """Return the names of all the parameters and variables in a piece of code."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def attributes_used(tree: ast.AST, owners: Container[str]) -> set[str]:
    """Return each attribute that a piece of code takes of one of these names."""
    return {
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and is_name(node.value, owners)
    }


def is_annotated_as_rows(parameter: ast.arg) -> bool:
    annotation = ast.unparse(parameter.annotation) if parameter.annotation else ""
    return re.search(r"\bRows\b", annotation) is not None


def names_used_outside(folder: Path) -> set[str]:
    """Return each name that the rest of the package uses as `_kernel.name`."""
    names = set()
    for path in folder.parent.rglob("*.py"):
        names |= attributes_used(parse_file(path), {folder.name})
    return names


class GlobalName(NamedTuple):
    """Where a global name of the kernel is bound."""

    path: Path
    line: int
    imported_from: str | None  # the dotted name of what is imported, or None for a definition


class Kernel:
    """The kernel's files, as they have been read. Reading raises JoinError for what it cannot read.

    A *declared* function is one that a .pxd declares. Only those get copies and entries.
    """

    def __init__(self, folder: Path) -> None:
        # Every top-level statement with its file, in order, less the imports between the files
        self.statements: list[tuple[Path, ast.stmt]] = []
        self.declarations: dict[str, Declaration] = {}
        self.functions: dict[str, ast.FunctionDef] = {}  # the source of the declared functions
        self.other_declarations: list[str] = []  # all that the header has besides functions
        self.value_columns: set[str] = set()  # the attributes of `Rows` that point to values
        self.global_names: dict[str, GlobalName] = {}
        for path in self._files_in_order(folder):
            if path.with_suffix(".pxd").exists():
                self._read_pxd(path.with_suffix(".pxd"))
            self._read_source(path)

        used_outside = names_used_outside(folder)
        self.names_with_entry = [name for name in self.declarations if name in used_outside]
        self.names_with_two_copies = self._find_functions_of_values()

    def is_declared(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.FunctionDef) and statement.name in self.declarations

    def rows_parameters(self, function_name: str) -> list[str]:
        """Return a declared function's parameters of type `Rows`. A valid one has at most one."""
        return self.declarations[function_name].parameters_of_type("Rows")

    def functions_named_in(self, tree: ast.AST) -> set[str]:
        """Return the declared functions that some code names, unless a variable hides them."""
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        return (names - assigned_names(tree)) & self.functions.keys()

    def name_of_copy(self, name: str, width: Width) -> str:
        """Return what a global name becomes in code of this width. Most stay as they are."""
        if name in self.names_with_two_copies:
            return f"{name}_{width.bits}"
        if name in self.names_with_entry:
            return f"{name}_any"
        return name

    def _files_in_order(self, folder: Path) -> list[Path]:
        """Return the kernel's files in the order in which its `__init__.py` imports them.

        The join drops the imports between the files, so only this order puts a definition before
        its use. Raises JoinError for a file that is not listed, which would otherwise be left out.
        """
        init_path = folder / "__init__.py"
        paths = []
        for statement in parse_file(init_path).body:
            if is_plain_import(statement):
                file_stem = statement.module.rpartition(".")[2]
                paths.append(folder / f"{file_stem}.py")

        for path in sorted(folder.rglob("*.py")):
            if path not in paths and path != init_path:
                raise JoinError(path, 1, "the kernel's __init__.py does not list this file")
        return paths

    def _read_source(self, path: Path) -> None:
        """Take in one .py file. Its imports of the kernel's other files are dropped."""
        declare_in_c = DECLARERS_BY_FILE.get(path.stem)
        for statement in parse_file(path).body:
            if is_plain_import(statement):
                continue
            for node in ast.walk(statement):
                if imports_from_kernel(node):
                    form = f"`from {PACKAGE}.FILE import name`"
                    advice = f"import as {form}, at the top and with no `as`"
                    raise JoinError(path, node.lineno, advice)

            for name, imported_from in names_bound_by(statement).items():
                self._add_global_name(name, GlobalName(path, statement.lineno, imported_from))
            if declare_in_c is None:
                self.statements.append((path, TableCaster().visit(statement)))
            if self.is_declared(statement):
                self.functions[statement.name] = statement

        if declare_in_c is not None:
            self.other_declarations.append(declare_in_c(runpy.run_path(str(path))))

    def _add_global_name(self, name: str, binding: GlobalName) -> None:
        """Note a global name. Two files may share one only by importing the same thing."""
        earlier = self.global_names.get(name)
        if earlier is not None:
            is_import = binding.imported_from is not None
            if not is_import or binding.imported_from != earlier.imported_from:
                problem = f"{name} is also defined at {earlier.path.name}:{earlier.line}"
                reason = "the joined files share their names"
                raise JoinError(binding.path, binding.line, f"{problem}, and {reason}")
        self.global_names[name] = binding

    def _read_pxd(self, path: Path) -> None:
        """Take in the declarations of one .pxd file."""
        for line, text in pxd_statements(path):
            if function := FUNCTION.fullmatch(text):
                declaration = parse_declaration(path, line, function)
                if declaration.name in self.declarations:
                    first = self.declarations[declaration.name]
                    raise declaration.error(f"is also declared at {first.path.name}:{first.line}")
                self.declarations[declaration.name] = declaration
            elif CLASS.match(text) or IMPORT_TYPE_OR_VARIABLE.fullmatch(text):
                self._read_other_declaration(path, line, text)
            else:
                raise JoinError(path, line, f"cannot read the declaration {text!r}")

    def _read_other_declaration(self, path: Path, first_line: int, text: str) -> None:
        """Take in a class, a cimport, a type or a variable, and note any columns of values.

        Such a declaration has only one copy, so nothing else in it may depend on the width.
        """
        heading = CLASS.match(text)
        is_rows_class = heading is not None and heading["name"] == "Rows"
        for line, code in enumerate(text.splitlines(), first_line):
            column = VALUE_COLUMN.fullmatch(code)
            if is_rows_class and column:
                self.value_columns.add(column["name"])
            elif VALUE.search(code):
                advice = "outside a function, Value may appear only in Rows, as `cdef Value* name`"
                raise JoinError(path, line, advice)
            elif re.search(r"(?<!class )\bRows\b", code):
                raise JoinError(path, line, "Rows may be the type only of a function's parameter")
        self.other_declarations.append(text)

    def _find_functions_of_values(self) -> set[str]:
        """Return the functions that handle values, with their callers, and theirs, and so on."""
        callees = {name: self.functions_named_in(tree) for name, tree in self.functions.items()}
        of_values: set[str] = set()
        added = {name for name in self.functions if self._handles_values_itself(name)}
        while added:
            of_values |= added
            added = {name for name in callees.keys() - of_values if callees[name] & of_values}
        return of_values

    def _handles_values_itself(self, name: str) -> bool:
        """Return whether a function has a `Value`, or uses `rows.limit` or a column of values."""
        if self.declarations[name].mentions_value():
            return True
        attributes = attributes_used(self.functions[name], self.rows_parameters(name))
        return "limit" in attributes or not attributes.isdisjoint(self.value_columns)


class TableCaster(ast.NodeTransformer):
    """Casts each `x: Sequence[Record] = _arrays.records(...)` to a pointer to that record.

    Compiled, `_arrays.records` returns a pointer with no type.
    """

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if not isinstance(node.value, ast.Call):
            return node
        if ast.unparse(node.value.func) != "_arrays.records":
            return node
        pointer_type = f"cython.pointer({ast.unparse(node.annotation.slice)})"
        cast = parse_expression(f"cython.cast({pointer_type}, {ast.unparse(node.value)})")
        return ast.copy_location(ast.Assign([node.target], cast), node)


# Checking


class Checker:
    """Raises JoinError for anything in a kernel that the join would get wrong."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def check_all(self) -> None:
        """Check the declarations, then the names of the copies, and then each statement."""
        for declaration in self.kernel.declarations.values():
            self._check_matches_source(declaration)
            self._check_declares_rows(declaration)
        self._check_names_of_copies()
        for path, statement in self.kernel.statements:
            if self.kernel.is_declared(statement):
                self._check_uses_of_rows(path, statement)
            else:
                self._check_has_no_width(path, statement)

    def _check_matches_source(self, declaration: Declaration) -> None:
        """Refuse a declaration unless its function exists, with just the same plain parameters."""
        function = self.kernel.functions.get(declaration.name)
        if function is None:
            raise declaration.error("is declared, but no function has that name")
        names = [parameter.arg for parameter in function.args.args]
        if names != list(declaration.parameters):
            raise declaration.error(f"is defined with other parameters: {', '.join(names)}")

        has_defaults = bool(function.args.defaults)
        has_special_parameters = len(assigned_names(function.args)) > len(names)  # such as *args
        if has_defaults or has_special_parameters or function.decorator_list:
            raise declaration.error("may have no decorator, and only plain parameters")

    def _check_declares_rows(self, declaration: Declaration) -> None:
        """Refuse a declaration from which the join could not tell the rows or a batch's length."""
        rows = declaration.parameters_of_type("Rows")
        for parameter in self.kernel.functions[declaration.name].args.args:
            if is_annotated_as_rows(parameter) and parameter.arg not in rows:
                raise declaration.error(f"must declare its parameter {parameter.arg} as Rows")
        if len(rows) > 1:
            raise declaration.error("takes two Rows, whose widths could differ")
        if "Rows" in (declaration.result, *declaration.locals.values()):
            raise declaration.error("may have Rows only as the type of a parameter")

        is_batch = rows and declaration.is_nogil and declaration.parameters_of_type("Argument")
        has_entry = declaration.name in self.kernel.names_with_entry
        if is_batch and has_entry and "count" not in declaration.parameters:
            raise declaration.error("is a batch, so it needs its length in a parameter named count")

    def _check_names_of_copies(self) -> None:
        """Refuse a global name, such as `hit_16`, that a copy of a function would take."""
        for name in self.kernel.functions:
            for width in (NARROW, WIDE):
                copy_name = self.kernel.name_of_copy(name, width)
                clash = self.kernel.global_names.get(copy_name)
                if copy_name != name and clash is not None:
                    problem = f"the join needs the name {copy_name} for {name}"
                    raise JoinError(clash.path, clash.line, problem)

    def _check_uses_of_rows(self, path: Path, function: ast.FunctionDef) -> None:
        """Refuse any use of the rows after which the join would not know their type."""
        rows = self.kernel.rows_parameters(function.name)
        allowed_places = self._places_for_rows(function)
        for node in ast.walk(function):
            if is_name(node, rows) and node not in allowed_places:
                advice = "to reach an attribute, or by position for a parameter declared as Rows"
                raise JoinError(path, node.lineno, f"{node.id} may be used only {advice}")

    def _places_for_rows(self, function: ast.FunctionDef) -> set[ast.expr]:
        """Return the expressions that stand before a dot, or are passed for a `Rows` parameter."""
        places = set()
        for node in ast.walk(function):
            if isinstance(node, ast.Attribute):
                places.add(node.value)
            elif isinstance(node, ast.Call) and is_name(node.func, self.kernel.declarations):
                c_types = self.kernel.declarations[node.func.id].parameters.values()
                for argument, c_type in zip(node.args, c_types, strict=False):
                    if c_type == "Rows":
                        places.add(argument)
        return places

    def _check_has_no_width(self, path: Path, statement: ast.stmt) -> None:
        """Refuse the use of values in code that is compiled only once, such as a method."""
        advice = "which only a function that a .pxd declares may do"
        of_values = self.kernel.functions_named_in(statement) & self.kernel.names_with_two_copies
        is_rows_class = isinstance(statement, ast.ClassDef) and statement.name == "Rows"
        for node in ast.walk(statement):
            if isinstance(node, ast.arg) and is_annotated_as_rows(node):
                raise JoinError(path, node.lineno, f"this takes Rows, {advice}")
            if is_name(node, of_values):
                raise JoinError(path, node.lineno, f"this calls {node.id} on values, {advice}")
            if is_rows_class and self._reads_own_column(node):
                raise JoinError(path, node.lineno, f"this reads a column of values, {advice}")

    def _reads_own_column(self, node: ast.AST) -> bool:
        """Return whether a node reads a column of values from `self`. Assigning one is allowed."""
        if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
            return False
        return is_name(node.value, {"self"}) and node.attr in self.kernel.value_columns


# Writing the joined files


class WidthFixer(ast.NodeTransformer):
    """Rewrites the body of one function for one width.

    For 16 bits, `taken(...)` becomes `taken_16(...)`, `rows.limit` becomes `NARROW_LIMIT`, and
    `rows.levels` becomes `cython.cast(cython.p_ushort, rows.levels)`.
    """

    def __init__(self, kernel: Kernel, function: ast.FunctionDef, width: Width) -> None:
        self.kernel = kernel
        self.width = width
        self.rows_names = kernel.rows_parameters(function.name)
        self.local_names = assigned_names(function)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.local_names:
            return node
        return ast.Name(self.kernel.name_of_copy(node.id, self.width), node.ctx)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_of_rows = is_name(node.value, self.rows_names)
        if is_of_rows and node.attr == "limit":
            return parse_expression(self.width.limit)
        if is_of_rows and node.attr in self.kernel.value_columns:
            return parse_expression(f"cython.cast({self.width.pointer_type}, {ast.unparse(node)})")
        return self.generic_visit(node)


class Writer:
    """Writes the joined source and header of a kernel that has been checked."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def source(self) -> str:
        """Return the joined .py: the files at 16 bits, then the 32-bit copies, then the entries."""
        kernel = self.kernel
        parts = [SOURCE_PREAMBLE]
        for _, statement in kernel.statements:
            if kernel.is_declared(statement):
                parts.append(self._write_copy(statement.name, NARROW))
            else:
                parts.append(ast.unparse(statement))
        for name in kernel.functions:
            if name in kernel.names_with_two_copies:
                parts.append(self._write_copy(name, WIDE))
        for name in kernel.names_with_entry:
            parts.append(self._write_entry(kernel.declarations[name]))
        return "\n\n".join(parts) + "\n"

    def header(self) -> str:
        """Return the joined .pxd: the types, the constants and the classes, then the entries."""
        kernel = self.kernel
        # A column of values is declared at one width, and cast wherever it is used.
        lines = [NARROW.replace_value_type(text) for text in kernel.other_declarations]
        lines += [kernel.declarations[name].header_line() for name in kernel.names_with_entry]
        return "\n".join(lines) + "\n"

    def _write_copy(self, name: str, width: Width) -> str:
        """Return the source of one function, with its C types, for one width."""
        function = copy.deepcopy(self.kernel.functions[name])
        fixer = WidthFixer(self.kernel, function, width)
        function.body = [fixer.visit(statement) for statement in function.body]
        function.name = self.kernel.name_of_copy(name, width)
        decorators = self.kernel.declarations[name].decorators(width)
        function.decorator_list = [parse_expression(decorator) for decorator in decorators]
        return ast.unparse(function)

    def _write_entry(self, declaration: Declaration) -> str:
        """Return the source of the entry through which other modules call a function."""
        parameters = ", ".join(declaration.parameters)
        body = self._write_call(declaration, NARROW)

        # A function with no rows is one that the counters call, and they always have 16 bits.
        rows_names = declaration.parameters_of_type("Rows")
        if rows_names:
            (rows,) = rows_names
            if declaration.name in self.kernel.names_with_two_copies:
                body = CHOOSING_THE_WIDTH.format(
                    is_narrow=f"{rows}.limit == {NARROW.limit}",
                    narrow_call=self._write_call(declaration, NARROW),
                    wide_call=self._write_call(declaration, WIDE),
                )
            body = self._guard_against_threads(declaration, rows, body)
        return f"def {declaration.name}({parameters}):\n{indent(body, ' ' * 4)}"

    def _write_call(self, declaration: Declaration, width: Width) -> str:
        """Return the statement with which an entry calls one copy, and returns any result."""
        copy_name = self.kernel.name_of_copy(declaration.name, width)
        call = f"{copy_name}({', '.join(declaration.parameters)})"
        return call if declaration.result == "void" else f"return {call}"

    def _guard_against_threads(self, declaration: Declaration, rows: str, body: str) -> str:
        """Return an entry's body with the code that waits for other threads, or releases the GIL.

        `begin_batch` and `begin_tick` also wait, and return whether to release the GIL.
        """
        if not declaration.is_nogil:
            return f"{self.kernel.name_of_copy('wait_for', NARROW)}({rows})\n{body}"
        is_batch = "count" in declaration.parameters
        return RELEASING_THE_GIL.format(
            begin=f"begin_batch({rows}, count)" if is_batch else f"begin_tick({rows})",
            rows=rows,
            without_gil=indent(body, " " * 12),
            with_gil=indent(body, " " * 4),
        )
