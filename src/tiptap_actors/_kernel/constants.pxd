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
ctypedef (i64, i64, i64, i64) Outcome
ctypedef (i64, i64) PackedOutcome
