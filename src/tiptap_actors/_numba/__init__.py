"""This package lets a function that Numba compiles take a `Roster`.

It holds no rule of the game. Instead, it has Numba compile the kernel's own Python source, once for
each set of rules, with the tables of those rules as constants.

How Numba is extended
---------------------
Numba compiles a function in two passes. In *typing*, it works out the type of every expression. For
a type of our own it asks functions that we have registered: what type has `roster.hit`, and what
does it return for these types of argument? In *lowering*, it turns each expression into
instructions for LLVM, the compiler that makes the machine code. Again it asks registered functions,
and these *emit* instructions through a `builder`. Both passes run while compiling, so a lowering
function never sees a real roster or number. It sees `Value`s, which stand for what the compiled
code will hold when it runs. A Python `if` in such a function chooses which code to emit, whereas
`builder.if_then` emits a branch. Each type also has a *data model*, which is its layout in machine
code. *Unboxing* turns a Python object into that layout, and *boxing* turns it back.

One hit, from compiled code to the kernel
-----------------------------------------
Take an `@njit` function that calls `roster.hit(shooter, target, 60)`.

1. Numba reads `roster._numba_type_`, and gets a `rosters.RosterType`. That type names a `RuleSet`,
   so the function is compiled afresh for other rules.
2. Typing: `methods._type_roster_attribute` finds "hit" in `calls.CALLS`. `methods._type_call`
   matches the arguments to the parameters of `Roster.hit`, and says that the result is a `Hit`.
3. Lowering: `methods._lower_call` has an `arguments.Checker` emit a check of each argument. It then
   has `compiler.emit_call` emit a call of `_kernel.hits.hit`.
4. `compiler` has Numba compile that function, and all that it calls. There, `rows.levels[row]`
   becomes a read of the roster's memory, and `plan.flat` becomes a constant or a constant's entry.
5. Each time that Python calls the compiled function, the code of `rosters._unbox_roster` gets the
   roster's `Handle`, whose *header* is an array with the address of every column.
6. The checks and the kernel's code then run without Python, and leave a `Hit` as a small struct. If
   a check fails, the call is *refused*: `refusals` makes the same call in Python, to get its error.

The modules, in reading order
-----------------------------
The Python side, which emits nothing:

- `version` refuses a release of Numba that has not been tested.
- `rule_sets` identifies a set of rules by a digest, which keys Numba's caches.
- `handles` lays out the header through which compiled code finds a roster's memory.

What the kernel's source needs in order to compile:

- `lowering` has helpers for typing and lowering, and explains the LLVM that the package uses.
- `cells`, `tables` and `rows` give Numba the kernel's `Cells`, `Tables` and `Rows`.
- `compiler` compiles the kernel's functions, and emits calls of them.

What a user's function sees:

- `rosters` has the type of a roster, and passes a roster in. It refuses to compile a use of a
  roster in a parallel `prange` loop, so no check or kernel function ever runs in such a loop.
- `calls` lists the roster's methods. A new method needs a line there.
- `methods` types and lowers those methods, and the roster's attributes and operators.
- `arguments` checks each argument, and `names` looks up a name that is not a literal.
- `refusals` raises Python's error for a call that is refused.
- `turns` lowers `tick(actors)` for a sequence of actors.
- `hits_and_ticks` has the results `Hit` and `Tick`.

Importing the package registers all of that with Numba. It is imported when Numba first reads the
`_numba_type_` of a roster or a hit, or unpickles one of these types. Other programs never load it.

The cache of a user's `cache=True` function holds the pickled types of its arguments, and Numba
fails if it cannot unpickle them, even though they are out of date. So `RosterType`, `HitType`,
`TickType` and `lowering._unpickle_type` must keep their names and their modules.
"""

import functools

# This comes first, since the other modules may not even import under another release of Numba.
from tiptap_actors._numba import version  # noqa: F401

# isort: split
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from tiptap_actors._numba import methods  # noqa: F401
from tiptap_actors._numba.handles import Handle
from tiptap_actors._numba.hits_and_ticks import HIT
from tiptap_actors._numba.rosters import type_of_roster

__all__ = ["HIT", "Handle", "refresh_numba", "type_of_roster"]


@functools.cache
def refresh_numba() -> None:
    """Make Numba load the typing and lowering functions that this package has registered.

    Numba does so by itself as each compile begins. But it may meet its first roster half way
    through a compile, as a global, and only then is this package imported.
    """
    with global_compiler_lock:
        cpu_target.target_context.refresh()
