"""Joins the kernel's files into one unit for Cython, since C inlines only within one.

A compiler's message names a line of the joined source, which the build leaves in `build/cython`.

A function that handles values, itself or through another, is compiled once for each width: `hit`
becomes `hit_16` and `hit_32`. In each copy the type `Value` and the `limit` of the rows are fixed,
so neither width pays for the other. The 32-bit copies follow the last file. If another module calls
`hit`, an *entry* of that name picks the copy by its rows.

An entry first waits for any other thread's call on the rows; see `_kernel/threads.py`. If the
function is declared `nogil`, its entry also releases the GIL for a long run. That run is a batch if
the function has a parameter named `count`, and otherwise a tick. Cython checks that such a
function, and every `noexcept` one, uses no Python objects.

The join knows the rows by their declared type, `Rows`, whatever the parameter is called. Anything
that it could not translate with certainty raises `JoinError`, which names the file and the line.
"""

import ast
import copy
import re
import runpy
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

PACKAGE = "tiptap_actors._kernel"
HEADER = (
    "# cython: infer_types=True, cdivision=True, auto_pickle=False\n"
    "# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False\n"
    "import cython\n"
    "from cython import address\n"
)
RELEASING_THE_GIL = """\
if {begin}:
    try:
        with cython.nogil:
{without_gil}
    finally:
        end_busy({rows})
else:
{with_gil}"""


class Width(NamedTuple):
    bits: int
    value: str
    pointer: str
    limit: str

    def fixed(self, c_text: str) -> str:
        """Return C types or declarations with this width's type in place of `Value`."""
        return VALUE.sub(self.value, c_text)


VALUE = re.compile(r"\bValue\b")
NARROW = Width(16, "u16", "cython.p_ushort", "NARROW_LIMIT")
WIDE = Width(32, "i32", "cython.p_int", "WIDE_LIMIT")


class JoinError(Exception):
    """The kernel has something that the join cannot translate."""

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")


def join(folder: Path) -> None:
    """Overwrite the kernel's `__init__.py` and `__init__.pxd`. Give it a copy of the source."""
    kernel = Kernel(folder)
    source = kernel.source()
    header = kernel.header()
    (folder / "__init__.py").write_text(source, "utf-8")
    (folder / "__init__.pxd").write_text(header, "utf-8")


# Reading the .pxd files. They are not Python, so each statement must match one of these patterns.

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
    """What a .pxd says of one function."""

    path: Path
    line: int
    keyword: str
    is_inline: bool
    result: str
    name: str
    parameters: dict[str, str | None]  # the C type of each, or None for a Python object
    locals: dict[str, str]
    errors: str  # such as "noexcept", "except -1" or nothing
    is_nogil: bool

    def error(self, problem: str) -> JoinError:
        return JoinError(self.path, self.line, f"{self.name} {problem}")

    def parameters_of_type(self, c_type: str) -> list[str]:
        return [name for name, declared in self.parameters.items() if declared == c_type]

    def mentions_value(self) -> bool:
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
            keyword, value = self.errors.split()
            decorators.append(f"cython.exceptval({value}, check={keyword == 'except?'})")
        if self.is_nogil or self.errors == "noexcept":
            decorators.append("cython.nogil")
        typed = [f"{name}={c_type!r}" for name, c_type in self.parameters.items() if c_type]
        typed += [f"{name}={c_type}" for name, c_type in self.locals.items()]
        decorators.append(f"cython.locals({', '.join(typed)})")
        return [width.fixed(decorator) for decorator in decorators]

    def of_entry(self) -> str:
        """Return the header's line for the function's entry, which has room for either width."""
        parameters = ", ".join(
            f"{c_type} {name}" if c_type else name for name, c_type in self.parameters.items()
        )
        line = f"{self.keyword} {self.result} {self.name}({parameters}) {self.errors}"
        return WIDE.fixed(line.rstrip())


def statements_in(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each top-level statement of a .pxd, with its decorators and the line it starts on."""
    first_line = 0
    lines: list[str] = []
    for number, text in enumerate(path.read_text("utf-8").splitlines(), 1):
        code = text.partition("#")[0].rstrip()
        starts_at_margin = code[:1] not in ("", " ", ")")
        has_only_decorators = all(line[:1] in ("@", " ", ")", "") for line in lines)
        if starts_at_margin and not has_only_decorators:
            yield first_line, "\n".join(lines).rstrip()
            lines = []
        if lines or code:
            first_line = first_line if lines else number
            lines.append(code)
    if lines:
        yield first_line, "\n".join(lines).rstrip()


def parse_declaration(path: Path, line: int, statement: re.Match[str]) -> Declaration:
    parameters = {}
    for text in filter(None, map(str.strip, statement["parameters"].split(","))):
        parameter = PARAMETER.fullmatch(text)
        if parameter is None:
            raise JoinError(path, line, f"cannot read the parameter {text!r}")
        parameters[parameter["name"]] = parameter["type"]
    try:
        keywords = ast.parse(f"locals({statement['locals'] or ''})", mode="eval").body.keywords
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


# Two files become C declarations, and stay plain modules for Python.


def enum_of(constants: dict) -> str:
    members = [f"    {name} = {value}\n" for name, value in constants.items() if name.isupper()]
    return "cdef enum:\n" + "".join(members)


def structs_of(records: dict) -> str:
    return "".join(
        f"cdef struct {name}:\n" + "".join(f"    int64_t {field}\n" for field in record._fields)
        for name, record in records.items()
        if hasattr(record, "_fields")
    )


AS_DECLARATIONS = {"constants": enum_of, "records": structs_of}


# Reading the .py files


def parse_file(path: Path) -> ast.Module:
    return ast.parse(path.read_text("utf-8"), str(path))


def parse_expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def is_name(node: ast.AST | None, names: object) -> bool:
    return isinstance(node, ast.Name) and node.id in names


def imports_from_kernel(node: ast.AST) -> bool:
    if isinstance(node, ast.Import):
        return any(alias.name.startswith(PACKAGE) for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        imported = [f"{node.module}.{alias.name}" for alias in node.names]
        return node.level > 0 or any(name.startswith(PACKAGE) for name in imported)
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


def is_annotated_as_rows(parameter: ast.arg) -> bool:
    annotation = ast.unparse(parameter.annotation) if parameter.annotation else ""
    return re.search(r"\bRows\b", annotation) is not None


def names_used_outside(folder: Path) -> set[str]:
    """Return each name that the rest of the package uses as `_kernel.name`."""
    return {
        node.attr
        for path in folder.parent.rglob("*.py")
        for node in ast.walk(parse_file(path))
        if isinstance(node, ast.Attribute) and is_name(node.value, {folder.name})
    }


class TableCaster(ast.NodeTransformer):
    """Casts each `x: Sequence[Record] = _arrays.records(...)` to a pointer to that record."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if not isinstance(node.value, ast.Call):
            return node
        if ast.unparse(node.value.func) != "_arrays.records":
            return node
        pointer = f"cython.pointer({ast.unparse(node.annotation.slice)})"
        cast = parse_expression(f"cython.cast({pointer}, {ast.unparse(node.value)})")
        return ast.copy_location(ast.Assign([node.target], cast), node)


class WidthFixer(ast.NodeTransformer):
    """Rewrites the body of one function for one width."""

    def __init__(self, kernel: "Kernel", function: ast.FunctionDef, width: Width) -> None:
        self.kernel = kernel
        self.width = width
        self.rows = kernel.declarations[function.name].parameters_of_type("Rows")
        self.local_names = assigned_names(function)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.local_names:
            return node
        return ast.Name(self.kernel.name_of_copy(node.id, self.width), node.ctx)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if is_name(node.value, self.rows) and node.attr == "limit":
            return parse_expression(self.width.limit)
        if is_name(node.value, self.rows) and node.attr in self.kernel.value_columns:
            return parse_expression(f"cython.cast({self.width.pointer}, {ast.unparse(node)})")
        return self.generic_visit(node)


class Kernel:
    """The kernel's files, read and checked. Only what other modules call goes in the header.

    Cython exports all that a header declares, and C would then compile every inline function once
    more, by itself. So the other functions get their C types as decorators.
    """

    def __init__(self, folder: Path) -> None:
        self.statements: list[tuple[Path, ast.stmt]] = []
        self.declarations: dict[str, Declaration] = {}
        self.functions: dict[str, ast.FunctionDef] = {}  # those that are declared
        self.c_types: list[str] = []  # all that the header has besides functions
        self.value_columns: set[str] = set()  # the attributes of `Rows` that point to values
        self.global_names: dict[str, tuple[Path, int, str | None]] = {}
        for path in self._files_in_order(folder):
            self._read(path)
        used_outside = names_used_outside(folder)
        self.exported = [name for name in self.declarations if name in used_outside]
        for declaration in self.declarations.values():
            self._check_declaration(declaration)
        self.by_width = self._functions_of_values()
        self._check_names_of_copies()
        for path, statement in self.statements:
            if self._is_declared(statement):
                self._check_uses_of_rows(path, statement)
            else:
                self._check_has_no_width(path, statement)

    def _files_in_order(self, folder: Path) -> list[Path]:
        imports = filter(is_plain_import, parse_file(folder / "__init__.py").body)
        paths = [folder / f"{node.module.rpartition('.')[2]}.py" for node in imports]
        for path in sorted(folder.rglob("*.py")):
            if path not in paths and path != folder / "__init__.py":
                raise JoinError(path, 1, "the kernel's __init__.py does not list this file")
        return paths

    def _read(self, path: Path) -> None:
        if path.with_suffix(".pxd").exists():
            self._read_declarations(path.with_suffix(".pxd"))
        for statement in parse_file(path).body:
            if is_plain_import(statement):
                continue
            for node in filter(imports_from_kernel, ast.walk(statement)):
                advice = f"import as `from {PACKAGE}.FILE import name`, at the top and with no `as`"
                raise JoinError(path, node.lineno, advice)
            for name, meaning in names_bound_by(statement).items():
                self._bind(name, meaning, path, statement.lineno)
            if path.stem not in AS_DECLARATIONS:
                self.statements.append((path, TableCaster().visit(statement)))
            if self._is_declared(statement):
                self.functions[statement.name] = statement
        if path.stem in AS_DECLARATIONS:
            self.c_types.append(AS_DECLARATIONS[path.stem](runpy.run_path(str(path))))

    def _bind(self, name: str, meaning: str | None, path: Path, line: int) -> None:
        """Note a global name. Two files may share one only by importing the same thing."""
        if name in self.global_names:
            first_path, first_line, first_meaning = self.global_names[name]
            if meaning is None or meaning != first_meaning:
                problem = f"{name} is also defined at {first_path.name}:{first_line}"
                raise JoinError(path, line, f"{problem}, and the joined files share their names")
        self.global_names[name] = path, line, meaning

    def _read_declarations(self, path: Path) -> None:
        for line, text in statements_in(path):
            if function := FUNCTION.fullmatch(text):
                declaration = parse_declaration(path, line, function)
                if declaration.name in self.declarations:
                    first = self.declarations[declaration.name]
                    raise declaration.error(f"is also declared at {first.path.name}:{first.line}")
                self.declarations[declaration.name] = declaration
            elif CLASS.match(text) or IMPORT_TYPE_OR_VARIABLE.fullmatch(text):
                self._read_c_type(path, line, text)
            else:
                raise JoinError(path, line, f"cannot read the declaration {text!r}")

    def _read_c_type(self, path: Path, first_line: int, text: str) -> None:
        heading = CLASS.match(text)
        is_rows = heading is not None and heading["name"] == "Rows"
        for line, code in enumerate(text.splitlines(), first_line):
            if is_rows and (column := VALUE_COLUMN.fullmatch(code)):
                self.value_columns.add(column["name"])
            elif VALUE.search(code):
                advice = "outside a function, Value may appear only in Rows, as `cdef Value* name`"
                raise JoinError(path, line, advice)
            elif re.search(r"(?<!class )\bRows\b", code):
                raise JoinError(path, line, "Rows may be the type only of a function's parameter")
        self.c_types.append(text)

    def _is_declared(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.FunctionDef) and statement.name in self.declarations

    def _check_declaration(self, declaration: Declaration) -> None:
        if declaration.name not in self.functions:
            raise declaration.error("is declared, but no function has that name")
        function = self.functions[declaration.name]
        names = [parameter.arg for parameter in function.args.args]
        if names != list(declaration.parameters):
            raise declaration.error(f"is defined with other parameters: {', '.join(names)}")
        has_defaults = bool(function.args.defaults)
        has_other_parameters = len(assigned_names(function.args)) > len(names)
        if has_defaults or has_other_parameters or function.decorator_list:
            raise declaration.error("may have no decorator, and only plain parameters")
        rows = declaration.parameters_of_type("Rows")
        for parameter in function.args.args:
            if is_annotated_as_rows(parameter) and parameter.arg not in rows:
                raise declaration.error(f"must declare its parameter {parameter.arg} as Rows")
        if len(rows) > 1:
            raise declaration.error("takes two Rows, whose widths could differ")
        if "Rows" in (declaration.result, *declaration.locals.values()):
            raise declaration.error("may have Rows only as the type of a parameter")
        is_batch = rows and declaration.is_nogil and declaration.parameters_of_type("Argument")
        if is_batch and declaration.name in self.exported and "count" not in names:
            raise declaration.error("is a batch, so it needs its length in a parameter named count")

    def _functions_of_values(self) -> set[str]:
        """Return the names of the functions that need a copy for each width."""
        found = {name for name in self.functions if self._handles_values(name)}
        callees = {name: self._functions_named_in(tree) for name, tree in self.functions.items()}
        while callers := {name for name in callees.keys() - found if callees[name] & found}:
            found |= callers
        return found

    def _handles_values(self, name: str) -> bool:
        declaration = self.declarations[name]
        rows = declaration.parameters_of_type("Rows")
        attributes = {
            node.attr
            for node in ast.walk(self.functions[name])
            if isinstance(node, ast.Attribute) and is_name(node.value, rows)
        }
        return declaration.mentions_value() or bool(attributes & {"limit", *self.value_columns})

    def _functions_named_in(self, tree: ast.AST) -> set[str]:
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        return (names - assigned_names(tree)) & self.functions.keys()

    def _check_names_of_copies(self) -> None:
        for name in self.functions:
            for generated in {self.name_of_copy(name, width) for width in (NARROW, WIDE)} - {name}:
                if generated in self.global_names:
                    path, line, _ = self.global_names[generated]
                    raise JoinError(path, line, f"the join needs the name {generated} for {name}")

    def _check_uses_of_rows(self, path: Path, function: ast.FunctionDef) -> None:
        """Refuse any use of the rows after which the join would not know their type."""
        rows = self.declarations[function.name].parameters_of_type("Rows")
        understood = set()
        for node in ast.walk(function):
            if isinstance(node, ast.Attribute):
                understood.add(node.value)
            elif isinstance(node, ast.Call) and is_name(node.func, self.declarations):
                c_types = self.declarations[node.func.id].parameters.values()
                pairs = zip(node.args, c_types, strict=False)
                understood.update(argument for argument, c_type in pairs if c_type == "Rows")
        for node in ast.walk(function):
            if is_name(node, rows) and node not in understood:
                allowed = "to reach an attribute, or by position for a parameter declared as Rows"
                raise JoinError(path, node.lineno, f"{node.id} may be used only {allowed}")

    def _check_has_no_width(self, path: Path, statement: ast.stmt) -> None:
        """Refuse the use of values in code that is compiled only once, such as a method."""
        advice = "which only a function that a .pxd declares may do"
        of_values = self._functions_named_in(statement) & self.by_width
        for node in ast.walk(statement):
            if isinstance(node, ast.arg) and is_annotated_as_rows(node):
                raise JoinError(path, node.lineno, f"this takes Rows, {advice}")
            if is_name(node, of_values):
                raise JoinError(path, node.lineno, f"this calls {node.id} on values, {advice}")
            if getattr(statement, "name", "") == "Rows" and self._reads_own_column(node):
                raise JoinError(path, node.lineno, f"this reads a column of values, {advice}")

    def _reads_own_column(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
            return False
        return is_name(node.value, {"self"}) and node.attr in self.value_columns

    # Writing the joined files

    def name_of_copy(self, name: str, width: Width) -> str:
        if name in self.by_width:
            return f"{name}_{width.bits}"
        return f"{name}_any" if name in self.exported else name

    def source(self) -> str:
        parts = [HEADER]
        for _, statement in self.statements:
            if self._is_declared(statement):
                parts.append(self._copy(statement.name, NARROW))
            else:
                parts.append(ast.unparse(statement))
        parts += [self._copy(name, WIDE) for name in self.functions if name in self.by_width]
        parts += [self._entry(self.declarations[name]) for name in self.exported]
        return "\n\n".join(parts) + "\n"

    def header(self) -> str:
        # A column of values is declared at one width, and cast wherever it is used.
        lines = [NARROW.fixed(text) for text in self.c_types]
        lines += [self.declarations[name].of_entry() for name in self.exported]
        return "\n".join(lines) + "\n"

    def _copy(self, name: str, width: Width) -> str:
        """Return the source of one function, with its C types, for one width."""
        function = copy.deepcopy(self.functions[name])
        fixer = WidthFixer(self, function, width)
        function.body = [fixer.visit(statement) for statement in function.body]
        function.name = self.name_of_copy(name, width)
        decorators = self.declarations[name].decorators(width)
        function.decorator_list = [parse_expression(decorator) for decorator in decorators]
        return ast.unparse(function)

    def _entry(self, declaration: Declaration) -> str:
        """Return the source of what other modules call. Counters have no rows, and use 16 bits."""
        arguments = ", ".join(declaration.parameters)
        keyword = "" if declaration.result == "void" else "return "
        narrow_call = f"{keyword}{self.name_of_copy(declaration.name, NARROW)}({arguments})"
        wide_call = f"{keyword}{self.name_of_copy(declaration.name, WIDE)}({arguments})"
        body = narrow_call
        if rows := declaration.parameters_of_type("Rows"):
            if declaration.name in self.by_width:
                is_narrow = f"{rows[0]}.limit == {NARROW.limit}"
                body = f"if {is_narrow}:\n    {narrow_call}\nelse:\n    {wide_call}"
            body = self._after_other_threads(declaration, rows[0], body)
        return f"def {declaration.name}({arguments}):\n{indent(body, ' ' * 4)}"

    def _after_other_threads(self, declaration: Declaration, rows: str, body: str) -> str:
        if not declaration.is_nogil:
            return f"{self.name_of_copy('wait_for', NARROW)}({rows})\n{body}"
        is_batch = "count" in declaration.parameters
        return RELEASING_THE_GIL.format(
            begin=f"begin_batch({rows}, count)" if is_batch else f"begin_tick({rows})",
            rows=rows,
            without_gil=indent(body, " " * 12),
            with_gil=indent(body, " " * 4),
        )
