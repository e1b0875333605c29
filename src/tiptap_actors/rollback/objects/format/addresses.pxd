cdef object Ref, hashed
