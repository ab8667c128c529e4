/* Vector primitives for gcc and clang. The compiler's target flags choose the width. */
#include <stdint.h>

#if defined(__AVX512F__)
#define WIDTH 16
#elif defined(__AVX2__)
#define WIDTH 8
#else
#define WIDTH 4
#endif
#ifdef __SSE2__
#include <immintrin.h>
#define cpu_pause _mm_pause
#elif defined(__aarch64__)
#define cpu_pause() __asm__ volatile("isb")
#else
#define cpu_pause() ((void)0)
#endif

/* The kernels rely on inlining to turn their constant arguments into unrolled code. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#define PRIMITIVE static inline __attribute__((always_inline))
#define VECTOR(type, name) \
    typedef type name __attribute__((vector_size(WIDTH * sizeof(type)), aligned(1), may_alias))
VECTOR(float, vfloat);
VECTOR(int32_t, vint);
VECTOR(uint32_t, vuint);
VECTOR(uint16_t, vshort);
typedef char bytes32 __attribute__((vector_size(32), aligned(1), may_alias));

static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define NUMBERS load_int(numbers)
#define load(p) (*(const vfloat *)(p))
#define store(p, x) (*(vfloat *)(p) = (x))
#define load_int(p) (*(const vint *)(p))
#define store_int(p, x) (*(vint *)(p) = (x))
#define to_float(x) __builtin_convertvector(x, vfloat)
#define to_int(x) __builtin_convertvector(x, vint)
#define less(a, b) ((a) < (b))
#define equal(a, b) ((a) == (b))
#define copy_32_bytes(to, from) (*(bytes32 *)(to) = *(const bytes32 *)(from))
#define prefetch __builtin_prefetch
#define lowest_bit __builtin_ctzll
#define atomic_add(p, x) __atomic_fetch_add(p, x, __ATOMIC_SEQ_CST)
#define atomic_read(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define atomic_replace(p, old, new) \
    __atomic_compare_exchange_n(p, &(int64_t){old}, new, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

PRIMITIVE vfloat splat(float x) { return x - (vfloat){0}; }
PRIMITIVE vfloat where(vint mask, vfloat a, vfloat b) {
    return (vfloat)((mask & (vint)a) | (~mask & (vint)b));
}

/* prefix_sum is inclusive; less_bits has a bit for each entry of a that is below b's;
   pair_sums adds neighbours: a's, then b's. */
#if WIDTH == 16
#define vmax(a, b) ((vfloat)_mm512_max_ps(a, b))
#define load_short(p) ((vint)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)(p))))
#define less_bits(a, b) ((uint64_t)_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ))
#define count_less_int(a, b) __builtin_popcount(_mm512_cmplt_epi32_mask((__m512i)(a), _mm512_set1_epi32(b)))
#define gather(p, i) ((vfloat)_mm512_i32gather_ps((__m512i)(i), p, 4))
#define SHIFT(x, n) ((vfloat)_mm512_alignr_epi32((__m512i)(x), _mm512_setzero_si512(), 16 - n))
PRIMITIVE vfloat prefix_sum(vfloat x) {
    x += SHIFT(x, 1), x += SHIFT(x, 2), x += SHIFT(x, 4);
    return x + SHIFT(x, 8);
}
PRIMITIVE vfloat pair_sums(vfloat a, vfloat b) {
    vint even = 2 * NUMBERS;
    return _mm512_permutex2var_ps(a, (__m512i)even, b) + _mm512_permutex2var_ps(a, (__m512i)(even + 1), b);
}
#define vsqrt(x) ((vfloat)_mm512_sqrt_ps(x))
#define total(x) _mm512_reduce_add_ps(x)
#elif WIDTH == 8
#define vmax(a, b) ((vfloat)_mm256_max_ps(a, b))
#define load_short(p) ((vint)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(p))))
#define less_bits(a, b) ((uint64_t)_mm256_movemask_ps((__m256)((a) < (b))))
#define count_less_int count_less
#define pair_sums(a, b) ((vfloat)_mm256_permute4x64_pd((__m256d)_mm256_hadd_ps(a, b), 0xd8))
#define gather(p, i) ((vfloat)_mm256_i32gather_ps(p, (__m256i)(i), 4))
PRIMITIVE vfloat prefix_sum(vfloat x) {
    x += (vfloat)_mm256_slli_si256((__m256i)x, 4), x += (vfloat)_mm256_slli_si256((__m256i)x, 8);
    __m256 last = _mm256_permute_ps(x, 0xff);
    return x + _mm256_permute2f128_ps(last, last, 0x08);
}
#define vsqrt(x) ((vfloat)_mm256_sqrt_ps(x))
#define total(x) (prefix_sum(x)[7])
#else
PRIMITIVE vfloat vmax(vfloat a, vfloat b) { return where(a > b, a, b); }
#define load_short(p) __builtin_convertvector(*(const vshort *)(p), vint)
PRIMITIVE int sum_of(vint x) { return x[0] + x[1] + x[2] + x[3]; }
#define less_bits(a, b) ((uint64_t)sum_of(((a) < (b)) & (vint){1, 2, 4, 8}))
#define count_less(a, b) (-sum_of((a) < (b)))
#define count_less_int count_less
PRIMITIVE vfloat pair_sums(vfloat a, vfloat b) {
    return (vfloat){a[0], a[2], b[0], b[2]} + (vfloat){a[1], a[3], b[1], b[3]};
}
PRIMITIVE vfloat gather(const float *p, vint i) { return (vfloat){p[i[0]], p[i[1]], p[i[2]], p[i[3]]}; }
PRIMITIVE vfloat prefix_sum(vfloat x) {
    x += (vfloat){0, x[0], x[1], x[2]};
    return x + (vfloat){0, 0, x[0], x[1]};
}
PRIMITIVE vfloat vsqrt(vfloat x) {
    return (vfloat){__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
}
#define total(x) (prefix_sum(x)[3])
#endif

#if WIDTH > 4
#define count_less(a, b) __builtin_popcountll(less_bits(a, b))
#endif

/* A positive normal float is mantissa * 2^exponent, with the mantissa in [1, 2). */
#define exponent(x) (((vint)(x) >> 23) - 127)
#define mantissa(x) ((vfloat)(((vint)(x) & 0x7fffff) | 0x3f800000))

/* Natural logarithm of a positive normal float, as 2 atanh((m - 1) / (m + 1)) + e ln 2. */
PRIMITIVE vfloat vlog(vfloat x) {
    vint e = ((vint)x - 0x3f3504f3) >> 23;
    vfloat m = (vfloat)((vuint)x - ((vuint)e << 23)), s = (m - 1) / (m + 1), q = s * s;
    return to_float(e) * 0.69314718f + s * (2 + q * (2.f / 3 + q * (2.f / 5 + q * (2.f / 7))));
}

/* exp with the argument held within +-40, so that products of results stay normal. */
PRIMITIVE vfloat vexp(vfloat x) {
    x = -vmax(-vmax(x, splat(-40)), splat(-40));
    vint n = to_int(x * 1.44269504f + 64.5f) - 64;
    vfloat r = x - to_float(n) * 0.69314718f;
    vfloat tail = 1.f / 24 + r * (1.f / 120 + r * (1.f / 720));
    return (1 + r * (1 + r * (.5f + r * (1.f / 6 + r * tail)))) * (vfloat)((n + 127) << 23);
}

/* Uniforms in (0, 1]: draw number `counter` of the streams with these two-word keys. */
PRIMITIVE vfloat uniforms(const uint32_t *low, const uint32_t *high, uint32_t counter) {
    vuint x = *(const vuint *)low + counter * 0x9e3779b9u;
    x = (x ^ x >> 17) * 0xed5ad4bbu;
    x = (x ^ x >> 11 ^ *(const vuint *)high) * 0xac4c1b51u;
    x = (x ^ x >> 15) * 0x31848babu;
    return to_float((vint)((x ^ x >> 14) >> 8) + 1) * 0x1p-24f;
}
