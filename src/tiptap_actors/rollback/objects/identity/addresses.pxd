cdef object Ref, hash_token
