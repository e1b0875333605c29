"""These float functions give the same bits on every platform, both builds and every release.

The functions of `math` come from the system's C library, and pygame's depend on its compiler, so a
game that steps with them desyncs. These use only operations whose results IEEE 754 fixes, such as
addition, multiplication, division and the square root.

Against mpmath, on at least 30,000 arguments a function, the worst errors were 2.7 units in the last
place for `tan` and under 2 for the others. Angles of any size are as accurate, but past three
million radians they take microseconds. The promise to users, in `docs/floats.md`, is 4 units, and
`tests/portable/test_portable_scalars.py` checks that against mpmath.

The modules, in reading order:

- `scalars` has the functions of numbers, such as `sin` and `pow`, and explains their method.
- `constants` derives the coefficients and the tables that `scalars` uses.
- `vectors` has the functions of pairs, such as `rotate`.
- `_libm` has the few functions of the C library that are exact, and so are safe to use.

Replays depend on every bit. So no constant here may change, and no expression may be reordered or
regrouped, even where algebra says that it would be equal. Naming a part of an expression is safe.
For every module in this folder, `setup.py` forbids the C compiler to fuse a multiply and an add,
which would round once and not twice.

To add a function:

1. Write it in `scalars` or `vectors`, and declare its C types in the `.pxd` beside that file. In
   `scalars`, only the helpers are declared, and a public function is not. Pass a result that may be
   a NaN through `scalars.canonical`.
2. Import it here, and list it in `__all__`.
3. In `rollback/sync/unsafe_calls.py`, list the function of `math` or pygame that it replaces, so
   that `sync_test` reports a step that still calls that one.
4. Give it arguments in `tests/platforms/support/floats.py`, and pin its bits in a new file
   `tests/golden/portable_vN.json`.
5. Describe it in `docs/floats.md`.
"""

from tiptap_actors.portable.scalars import (
    acos,
    asin,
    atan,
    atan2,
    cos,
    exp,
    gauss,
    log,
    pow,
    sin,
    tan,
)
from tiptap_actors.portable.vectors import (
    angle_to,
    as_polar,
    clamp_magnitude,
    distance,
    dot,
    from_polar,
    length,
    lerp,
    move_towards,
    normalize,
    reflect,
    rotate,
    scale_to_length,
)

__all__ = [
    "acos",
    "angle_to",
    "as_polar",
    "asin",
    "atan",
    "atan2",
    "clamp_magnitude",
    "cos",
    "distance",
    "dot",
    "exp",
    "from_polar",
    "gauss",
    "length",
    "lerp",
    "log",
    "move_towards",
    "normalize",
    "pow",
    "reflect",
    "rotate",
    "scale_to_length",
    "sin",
    "tan",
]
