cimport cython

from tiptap_actors.portable cimport _libm, scalars

cdef double _INF, _NAN
cdef object _ndarray

@cython.locals(x=double, y=double)
cpdef length(vector)
@cython.locals(x=double, y=double, to_x=double, to_y=double)
cpdef distance(point, other)
@cython.locals(x=double, y=double)
cpdef normalize(vector)
@cython.locals(x=double, y=double, quarters=int)
cpdef rotate(vector, degrees)
@cython.locals(x=double, y=double, to_x=double, to_y=double)
cpdef angle_to(vector, other)
@cython.locals(x=double, y=double, to_x=double, to_y=double)
cpdef lerp(point, other, share)
@cython.locals(x=double, y=double, to_x=double, to_y=double, step=double, gap=double)
cpdef move_towards(point, target, max_distance)

cdef double _length(double x, double y) noexcept
cdef (double, double) _numbers(pair) except *
@cython.locals(pair=tuple, make=object)
cdef _like(given, double x, double y)
