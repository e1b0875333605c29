cimport cython

from tiptap_actors.portable cimport _libm, scalars

cdef double _INF, _NAN, _PI, _RADIANS_IN_DEGREE
cdef object _ndarray

@cython.locals(x=double, y=double)
cpdef length(vector)
@cython.locals(x=double, y=double, to_x=double, to_y=double)
cpdef distance(point, other)
@cython.locals(x=double, y=double, size=double)
cpdef normalize(vector)
@cython.locals(
    x=double, y=double, angle=double, size=double, quarters=int, rest=double,
    sine=double, cosine=double,
)
cpdef rotate(vector, degrees)
@cython.locals(x=double, y=double, to_x=double, to_y=double, radians=double)
cpdef angle_to(vector, other)
@cython.locals(x=double, y=double, to_x=double, to_y=double, part=double)
cpdef lerp(point, other, share)
@cython.locals(x=double, y=double, to_x=double, to_y=double, step=double, gap=double)
cpdef move_towards(point, target, max_distance)
@cython.locals(x=double, y=double, other_x=double, other_y=double)
cpdef dot(vector, other)
@cython.locals(x=double, y=double, wanted=double, size=double)
cpdef scale_to_length(vector, new_length)
@cython.locals(x=double, y=double, least=double, most=double, size=double)
cpdef clamp_magnitude(vector, limit, upper_limit=*)
@cython.locals(
    x=double, y=double, normal_x=double, normal_y=double, size=double,
    unit_x=double, unit_y=double, twice_along=double,
)
cpdef reflect(vector, normal)
cpdef as_polar(vector)
@cython.locals(x=double, y=double, size=double, degrees=double)
cpdef from_polar(polar)

cdef double _length(double x, double y) noexcept
cdef (double, double) _read_pair(pair) except *
@cython.locals(pair=tuple, pair_type=object, dtype=object)
cdef _pair_like(example, double x, double y)
