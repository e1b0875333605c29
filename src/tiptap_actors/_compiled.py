"""This module says which build is installed."""

from tiptap_actors import _kernel

# Cython gives this attribute to an extension that exports C functions.
COMPILED: bool = hasattr(_kernel, "__pyx_capi__")
"""Whether the compiled build is in use. Results and errors are the same either way."""
