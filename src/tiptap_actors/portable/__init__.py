"""These float functions give the same bits on every platform, both builds and every release.

Those of `math` come from the system's C library, and pygame's depend on its compiler, so a game
that steps with them desyncs. These use only operations whose results IEEE 754 fixes. Replays depend
on every bit: no constant here may change, and nor may the order of any two operations. The build
forbids the C compiler to fuse a multiply and an add, which would round once.

Against mpmath, on at least 30,000 arguments a function, the worst errors were 2.7 units in the last
place for `tan` and under 2 for the others. Angles of any size are as accurate, but past three
million radians they take microseconds.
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
