# These C types serve every .pxd of the kernel. There is one more, `Value`, which the join replaces
# with `u16` in the 16-bit copy of a function and with `i32` in the 32-bit copy.

cimport cython
from libc.stdint cimport int64_t

from tiptap_actors cimport _arrays
from tiptap_actors._arrays cimport flag

ctypedef unsigned char u8
ctypedef unsigned short u16
ctypedef int i32
ctypedef unsigned int u32
ctypedef unsigned long long u64
ctypedef long long i64
ctypedef (i64, i64, i64, i64) Outcome  # dealt, absorbed, overkill, killed
ctypedef (i64, i64) PackedOutcome  # the low word and the high word
