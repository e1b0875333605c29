# Not compiled by itself. `_libm.py` has the uncompiled versions.

cdef extern from "Python.h":
    double to_float "PyFloat_AsDouble"(object) except? -1

cdef extern from "<math.h>":
    double copysign(double, double)
    double fmod(double, double)
    double sqrt(double)
    int ilogb(double)
