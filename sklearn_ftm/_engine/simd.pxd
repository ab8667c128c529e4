from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

cdef extern from "simd.h" nogil:
    enum: WIDTH
    # Declared as scalars so that Cython passes arithmetic operators through to C.
    ctypedef float vfloat
    ctypedef int vint

    const vint NUMBERS
    vfloat load(const float*)
    void store(float*, vfloat)
    vint load_int(const int32_t*)
    vint load_short(const uint16_t*)
    void store_int(int32_t*, vint)
    vfloat to_float(vint)
    vint to_int(vfloat)
    vfloat splat(float)
    vint less(vfloat, vfloat)
    vint equal(vfloat, vfloat)
    vfloat where(vint, vfloat, vfloat)
    vfloat vmax(vfloat, vfloat)
    vfloat vsqrt(vfloat)
    vint exponent(vfloat)
    vfloat mantissa(vfloat)
    vfloat vlog(vfloat)
    vfloat vexp(vfloat)
    vfloat prefix_sum(vfloat)
    vfloat pair_sums(vfloat, vfloat)
    float total(vfloat)
    vfloat gather(const float*, vint)
    vint equal_int "equal"(vint, int)
    int count_less_int(vint, int)
    int count_less(vfloat, vfloat)
    uint64_t less_bits(vfloat, vfloat)
    vfloat uniforms(const uint32_t*, const uint32_t*, uint32_t)

    void copy_32_bytes(void*, const void*)
    int lowest_bit(uint64_t)
    bint unlikely(bint)
    void prefetch(const void*)
    int64_t atomic_add(int64_t*, int64_t)
    int64_t atomic_read(const int64_t*)
    bint atomic_replace(int64_t*, int64_t, int64_t)
    void cpu_pause()
