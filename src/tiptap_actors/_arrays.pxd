# These are thin wrappers of NumPy's and CPython's C interfaces. This file is not compiled by
# itself: each wrapper is inlined where it is used. `_arrays.py` has their uncompiled versions, and
# says what each does.
#
# A module that calls one of NumPy's must first call `import_numpy`, or it crashes.

cimport numpy as cnp
from cpython.buffer cimport PyBuffer_ToContiguous
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.string cimport memcmp

# A batch's results are written as C's `bool`. A store through an `unsigned char*` could change
# anything, so after each one the compiler would reload all that it held in registers.
cdef extern from "<stdbool.h>":
    ctypedef unsigned char flag "bool"


cdef extern from "pythread.h":
    unsigned long thread_id "PyThread_get_thread_ident"() noexcept nogil

# Cython's spelling of PyUnstable_Long_IsCompact and CompactValue, which Python 3.11 lacks.
cdef extern from *:
    bint __Pyx_PyLong_IsCompact(object)
    Py_ssize_t __Pyx_PyLong_CompactValue(object)

# This gives -1 on overflow. `overflow` is a parameter only to have an int to point to.
cdef inline long long _long_int(number, int overflow) noexcept:
    return PyLong_AsLongLongAndOverflow(number, &overflow)

cdef inline long long _int_value(n) noexcept:
    return __Pyx_PyLong_CompactValue(n) if __Pyx_PyLong_IsCompact(n) else _long_int(n, 0)

cdef inline long long as_c_integer(value) noexcept:
    return _int_value(value) if type(value) is int else -1

# Arrays as cells

cdef inline int import_numpy() except -1:
    return cnp.import_array()

cdef inline unsigned char* u8s(array) noexcept nogil:
    return <unsigned char*>cnp.PyArray_DATA(<cnp.ndarray>array)

cdef inline unsigned long long* u64s(array) noexcept:
    return <unsigned long long*>u8s(array)

cdef inline int* i32s(array) noexcept nogil:
    return <int*>u8s(array)

cdef inline long long* i64s(array) noexcept:
    return <long long*>u8s(array)

cdef inline float* floats(array) noexcept nogil:
    return <float*>u8s(array)

cdef inline flag* flags(array) noexcept:
    return <flag*>u8s(array)

cdef inline void* records(array) noexcept:
    return u8s(array)

cdef inline unsigned char* u8s_in(block, span) except NULL:
    return u8s(block) + <Py_ssize_t>span[0]

cdef inline unsigned short* u16s_in(block, span) except NULL:
    return <unsigned short*>u8s_in(block, span)

cdef inline unsigned int* u32s_in(block, span) except NULL:
    return <unsigned int*>u8s_in(block, span)

cdef inline unsigned long long* u64s_in(block, span) except NULL:
    return <unsigned long long*>u8s_in(block, span)

cdef inline int* i32s_in(block, span) except NULL:
    return <int*>u8s_in(block, span)

cdef inline long long* i64s_in(block, span) except NULL:
    return <long long*>u8s_in(block, span)

# Asking about arrays, and making them

cdef inline int dimensions(array) noexcept:
    return (<cnp.ndarray>array).ndim

cdef inline Py_ssize_t _length(array) noexcept:
    return (<cnp.ndarray>array).shape[0]

# `size` and `same_shape` spare a call into NumPy for arrays of one dimension.
cdef inline Py_ssize_t size(array) noexcept:
    return _length(array) if dimensions(array) == 1 else cnp.PyArray_SIZE(<cnp.ndarray>array)

cdef inline bint _both_flat(first, second) noexcept:
    return dimensions(first) == 1 and dimensions(second) == 1

cdef inline bint _same_any_shape(first, second) noexcept:
    return cnp.PyArray_SAMESHAPE(<cnp.ndarray>first, <cnp.ndarray>second)

cdef inline bint same_shape(a, b) noexcept:
    return _length(a) == _length(b) if _both_flat(a, b) else _same_any_shape(a, b)

cdef inline bint is_plain(value) noexcept:
    return cnp.PyArray_CheckExact(value) and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>value)

cdef inline bint is_writable(array) noexcept:
    return cnp.PyArray_ISWRITEABLE(<cnp.ndarray>array)

cdef inline bint is_int64(array) noexcept:
    return (
        cnp.PyArray_ISSIGNED(<cnp.ndarray>array)
        and cnp.PyArray_ITEMSIZE(<cnp.ndarray>array) == 8
    )

cdef inline bint is_int32(array) noexcept:
    return (
        cnp.PyArray_ISSIGNED(<cnp.ndarray>array)
        and cnp.PyArray_ITEMSIZE(<cnp.ndarray>array) == 4
    )

cdef inline bint is_float32(array) noexcept:
    return cnp.PyArray_TYPE(<cnp.ndarray>array) == cnp.NPY_FLOAT32

cdef inline new_int64(cnp.npy_intp length):
    return cnp.PyArray_SimpleNew(1, &length, cnp.NPY_INT64)

cdef inline new_flat(cnp.npy_intp length, dtype):
    return cnp.PyArray_SimpleNew(1, &length, (<cnp.dtype>dtype).type_num)

cdef inline new_like(array, dtype):
    return cnp.PyArray_SimpleNew(
        (<cnp.ndarray>array).ndim, (<cnp.ndarray>array).shape, (<cnp.dtype>dtype).type_num
    )

cdef inline int copy_into(target, source) except -1:
    return cnp.PyArray_CopyInto(<cnp.ndarray>target, <cnp.ndarray>source)

# Raw memory

cdef inline bytearray new_words(Py_ssize_t count):
    return PyByteArray_FromStringAndSize(NULL, 8 * count)

cdef inline long long* words(bytearray memory) noexcept:
    return <long long*>PyByteArray_AS_STRING(memory)

cdef inline void* _start(view) noexcept:
    return PyMemoryView_GET_BUFFER(view).buf

cdef inline int copy_view(target, source) except -1:
    return PyBuffer_ToContiguous(
        _start(target), PyMemoryView_GET_BUFFER(source), PyMemoryView_GET_BUFFER(target).len, b"C"
    )

cdef inline bint same_view(first, second) noexcept:
    return (
        PyMemoryView_GET_BUFFER(first).len == PyMemoryView_GET_BUFFER(second).len
        and memcmp(_start(first), _start(second), PyMemoryView_GET_BUFFER(first).len) == 0
    )

# Objects as borrowed references, which cost no counting. One is good only until Python code runs.

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.object cimport PyObject, PyTypeObject
from libc.math cimport isnan
from libc.string cimport memcpy

cdef extern from "structmember.h":
    ctypedef struct _Member "PyMemberDef":
        Py_ssize_t offset

cdef extern from "Python.h":
    ctypedef struct _Slot "PyMemberDescrObject":
        _Member* d_member
    object PyObject_GenericGetDict(object, void*)
    bint PyDict_Next(object, Py_ssize_t*, PyObject**, PyObject**)
    PyObject* PyList_GET_ITEM(object, Py_ssize_t)
    PyObject* PyTuple_GET_ITEM(object, Py_ssize_t)
    PyObject* PyTuple_GetItem(object, Py_ssize_t) except NULL
    void PyObject_GC_UnTrack(PyObject*)
    object PyType_GenericAlloc(PyTypeObject*, Py_ssize_t)
    void PyTuple_SET_ITEM(object, Py_ssize_t, PyObject*)
    void Py_SETREF(PyObject*, PyObject*)
    PyObject* Py_NewRef(PyObject*)
    bint PyFloat_CheckExact(PyObject*)
    bint PyLong_CheckExact(PyObject*)
    bint PyUnicode_CheckExact(PyObject*)
    bint PyBool_Check(PyObject*)
    int PyFloat_Pack8(double, char*, int)

ctypedef PyObject* Borrowed
cdef struct DictCursor:
    Py_ssize_t place
    Borrowed key, value

cdef inline Borrowed borrowed(value) noexcept:
    return <Borrowed>value

cdef inline owned(Borrowed value):
    return <object>value

cdef inline bint is_simple(Borrowed value) noexcept:
    return (
        PyFloat_CheckExact(value)
        or PyLong_CheckExact(value)
        or PyUnicode_CheckExact(value)
        or PyBool_Check(value)
        or value == <Borrowed>None
    )

cdef inline Borrowed in_list(list items, Py_ssize_t index) noexcept:
    return PyList_GET_ITEM(items, index)

cdef inline Borrowed in_tuple(tuple items, Py_ssize_t index) noexcept:
    return PyTuple_GET_ITEM(items, index)

cdef inline void store(list items, Py_ssize_t index, Borrowed value) noexcept:
    Py_SETREF(PyList_GET_ITEM(items, index), Py_NewRef(value))

cdef inline DictCursor before_entries(dict entries) noexcept:
    return DictCursor(0, NULL, NULL)

cdef inline DictCursor next_entry(dict entries, DictCursor entry) noexcept:
    return (
        entry
        if PyDict_Next(entries, &entry.place, &entry.key, &entry.value)
        else DictCursor(entry.place, <Borrowed>None, <Borrowed>None)
    )

cdef inline dict instance_dict(instance):
    return <dict>PyObject_GenericGetDict(instance, NULL)

# This is the address at which an instance keeps the value of one of its `__slots__`.
cdef inline Borrowed* _cell_of(Borrowed slot, instance) noexcept:
    return <Borrowed*>(<char*><Borrowed>instance + (<_Slot*>slot).d_member.offset)

cdef inline Borrowed in_slot(Borrowed slot, instance, unset) noexcept:
    return _cell_of(slot, instance)[0] if _cell_of(slot, instance)[0] else <Borrowed>unset

cdef inline void store_in_slot(Borrowed slot, instance, Borrowed value) noexcept:
    Py_SETREF(_cell_of(slot, instance)[0], Py_NewRef(value))

cdef inline Py_ssize_t count_in(list items, Py_ssize_t index) noexcept:
    return __Pyx_PyLong_CompactValue(<object>PyList_GET_ITEM(items, index))

cdef inline bint is_nan(Borrowed value) noexcept:
    return PyFloat_CheckExact(value) and isnan(PyFloat_AS_DOUBLE(<object>value))

# The memory of instances of C types

cdef inline char* _body_of(instance) noexcept:
    return <char*><Borrowed>instance + sizeof(PyObject)

cdef inline bytes memory_of(instance, Py_ssize_t size):
    return _body_of(instance)[:size]

cdef inline void set_memory(instance, bytes memory) noexcept:
    memcpy(_body_of(instance), PyBytes_AS_STRING(memory), PyBytes_GET_SIZE(memory))

cdef inline bint has_memory(instance, bytes memory) noexcept:
    return memcmp(_body_of(instance), PyBytes_AS_STRING(memory), PyBytes_GET_SIZE(memory)) == 0

# Writing into a buffer of bytes

cdef inline int store_float(unsigned char* cells, Py_ssize_t index, number) except -1:
    return PyFloat_Pack8(PyFloat_AS_DOUBLE(number), <char*>cells + index, 0)

cdef inline void store_bytes(unsigned char* cells, Py_ssize_t index, bytes data) noexcept:
    memcpy(cells + index, PyBytes_AS_STRING(data), PyBytes_GET_SIZE(data))

# An instance of a subclass of tuple, filled in place. Calling the class takes four times as long.
cdef inline blank_tuple(cls, Py_ssize_t length):
    return PyType_GenericAlloc(<PyTypeObject*>cls, length)

cdef inline void fill_tuple(blank, Py_ssize_t index, value) noexcept:
    PyTuple_SET_ITEM(blank, index, Py_NewRef(<Borrowed>value))

cdef inline filled_tuple(cls, blank):
    return blank

cdef inline void untrack(instance) noexcept:
    PyObject_GC_UnTrack(<Borrowed>instance)

cdef inline item_of(instance, Py_ssize_t index):
    return <object>PyTuple_GetItem(instance, index)

