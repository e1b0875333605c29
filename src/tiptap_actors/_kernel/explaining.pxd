@cython.locals(factors=list, losses=list, factor=i64, layer=i64)
cdef tuple explain(Rows rows, i64 source, i64 target, i64 amount, i64 damage_type, i64 source_team)
