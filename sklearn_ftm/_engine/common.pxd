"""Types and scalar helpers that every extension shares."""

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from numpy.random cimport bitgen_t

ctypedef uint16_t topic_t


# Word ids and word-topic counts take 16 bits when they fit, and 32 otherwise.
cdef struct Integers:
    void* data
    bint wide


cdef inline void* address(array) except? NULL:
    """The data of a C-contiguous array, which the caller keeps alive."""
    if array is None:
        return NULL
    if not array.flags.c_contiguous:
        raise ValueError("The engine needs C-contiguous arrays.")
    return <void*><size_t>array.__array_interface__["data"][0]


cdef inline Integers integers(array) except *:
    if array.dtype not in ("uint16", "int32"):
        raise TypeError(f"The engine needs uint16 or int32, not {array.dtype}.")
    return Integers(address(array), array.itemsize == 4)


cdef inline Py_ssize_t get(Integers array, Py_ssize_t i) noexcept nogil:
    return (<int32_t*>array.data)[i] if array.wide else (<uint16_t*>array.data)[i]


cdef inline void add(Integers array, Py_ssize_t i, int change) noexcept nogil:
    if array.wide:
        (<int32_t*>array.data)[i] += change
    else:
        (<uint16_t*>array.data)[i] += change


# SplitMix64. A stream per document makes a result independent of who computes it.
cdef inline uint64_t next_bits(void* state) noexcept nogil:
    (<uint64_t*>state)[0] += 0x9e3779b97f4a7c15ULL
    cdef uint64_t x = (<uint64_t*>state)[0]
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL
    return x ^ x >> 31


cdef inline uint32_t next_half(void* state) noexcept nogil:
    return next_bits(state) >> 32


cdef inline double next_uniform(void* state) noexcept nogil:
    return <double><long long>(next_bits(state) >> 11) * (1.0 / 9007199254740992.0)


cdef inline uint64_t substream(uint64_t seed, uint64_t index) noexcept nogil:
    seed ^= next_bits(&index)
    return next_bits(&seed)


cdef inline bitgen_t generator(uint64_t* state) noexcept nogil:
    """A stream in the form that NumPy's distributions take."""
    cdef bitgen_t stream
    stream.state = state
    stream.next_uint64 = next_bits
    stream.next_raw = next_bits
    stream.next_uint32 = next_half
    stream.next_double = next_uniform
    return stream
