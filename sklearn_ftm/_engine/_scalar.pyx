"""Loops over counts that gain nothing from vectors, and so are compiled once."""

from libc.math cimport log, log1p
from libc.stdint cimport int32_t, int64_t, uint64_t

from .common cimport (
    Integers, add, get, integers, next_bits, next_half, next_uniform, substream, topic_t,
)

import numpy as np

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("popcnt"))
    #define HAS_AVX512 (HAS_AVX2 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512vl"))
    """
    bint HAS_AVX2, HAS_AVX512


def instruction_sets():
    """The builds that this processor and operating system can run, best first."""
    supported = {"avx512": HAS_AVX512, "avx2": HAS_AVX2, "baseline": True}
    return [name for name in supported if supported[name]]


ctypedef fused index_t:
    int32_t
    int64_t

ctypedef fused number_t:
    int32_t
    int64_t
    float
    double


def expand_tokens(
    const index_t[::1] indptr, const index_t[::1] indices, const number_t[::1] data,
    const int64_t[::1] order, const int32_t[::1] word_ids, const unsigned char[::1] ranks, out,
):
    """Write one word id per token of a CSR matrix into the zeroed `out`, with rows in `order`.

    Each row's words are sorted by their ranks, which are below 16.
    """
    cdef Integers words = integers(out)
    cdef Py_ssize_t d, i, rank, start, position, end = 0
    cdef Py_ssize_t[16] starts
    with nogil:
        for d in range(order.shape[0]):
            for rank in range(16):
                starts[rank] = 0
            for i in range(indptr[order[d]], indptr[order[d] + 1]):
                starts[ranks[indices[i]]] += <Py_ssize_t>data[i]
            for rank in range(16):
                starts[rank], end = end, end + starts[rank]
            for i in range(indptr[order[d]], indptr[order[d] + 1]):
                rank = ranks[indices[i]]
                start = starts[rank]
                starts[rank] += <Py_ssize_t>data[i]
                for position in range(start, starts[rank]):
                    add(words, position, word_ids[indices[i]])


def count_tokens(token_words, const topic_t[::1] topics, out, int32_t[::1] totals):
    """Add the tokens to a words x topics table and to the topics' totals."""
    cdef Integers words = integers(token_words), counts = integers(out)
    cdef Py_ssize_t i, stride = out.shape[1]
    with nogil:
        for i in range(topics.shape[0]):
            add(counts, get(words, i) * stride + topics[i], 1)
            totals[topics[i]] += 1


def reassign(
    topic_t[::1] topics, const int64_t[::1] first_child, const int64_t[::1] n_children,
    uint64_t seed,
):
    """Move each token of topic k to one of that topic's children, at random."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(topics.shape[0]):
            topics[i] = first_child[topics[i]] + (next_half(&seed) * n_children[topics[i]] >> 32)


def follow_clusters(
    const int64_t[::1] offsets, const topic_t[::1] clusters, topic_t[::1] topics, uint64_t n_topics,
    uint64_t seed,
):
    """Put each token in its document's cluster, or one in four in any topic."""
    cdef Py_ssize_t d, i
    cdef uint64_t bits
    with nogil:
        for d in range(clusters.shape[0]):
            for i in range(offsets[d], offsets[d + 1]):
                bits = next_bits(&seed)
                topics[i] = clusters[d] if bits & 3 else (bits >> 32) * n_topics >> 32


def count_presence(const int64_t[::1] offsets, const topic_t[::1] topics, Py_ssize_t n_topics):
    """Two rows: the documents with a token of each topic, and the sum of its shares of them."""
    cdef double[:, ::1] sums = np.zeros((2, n_topics))
    cdef int64_t[::1] last_seen = np.full(n_topics, -1, np.int64)
    cdef Py_ssize_t d, i
    cdef double share
    with nogil:
        for d in range(offsets.shape[0] - 1):
            share = 1.0 / (offsets[d + 1] - offsets[d])
            for i in range(offsets[d], offsets[d + 1]):
                sums[0, topics[i]] += last_seen[topics[i]] != d
                sums[1, topics[i]] += share
                last_seen[topics[i]] = d
    return np.asarray(sums)


cdef inline int later_tables(int n, double shape, uint64_t* stream) noexcept nogil:
    """A draw from CRT(n, shape), less the first token's table."""
    cdef int i = 1, n_tables = 0
    cdef double chance, skip
    while i < n and i < 16 + 8 * shape:
        n_tables += next_uniform(stream) * (shape + i) < shape
        i += 1
    # Tables are rare by now: skip to the next candidate at the present rate, then thin.
    while i < n:
        chance = shape / (shape + i)
        skip = log(1 - next_uniform(stream)) / log1p(-chance)
        if skip >= n - i:
            break
        i += <int>skip
        n_tables += next_uniform(stream) * chance * (shape + i) < shape
        i += 1
    return n_tables


def word_tables(table, const float[::1] eta, Py_ssize_t first, Py_ssize_t last, uint64_t seed):
    """For a range of words, the sum over topics of draws from CRT(n_kw, eta_w)."""
    cdef Integers counts = integers(table)
    cdef Py_ssize_t w, k, i, n_repeated, n_tables, stride = table.shape[1]
    cdef int32_t[::1] repeated = np.empty(stride, np.int32)
    cdef double[::1] tables = np.empty(last - first)
    cdef uint64_t stream
    cdef double shape
    with nogil:
        for w in range(first, last):
            stream, shape, n_tables, n_repeated = substream(seed, w), eta[w], 0, 0
            for k in range(stride):
                i = get(counts, w * stride + k)
                repeated[n_repeated] = i
                n_tables += i > 0
                n_repeated += i > 1
            for k in range(n_repeated):
                n_tables += later_tables(repeated[k], shape, &stream)
            tables[w - first] = n_tables
    return np.asarray(tables)


def unused_columns(
    const double[::1] presence, const double[::1] weight, const int64_t[::1] first,
    const float[::1] rates, int64_t n_documents, uint64_t seed, float[::1] mass,
):
    """Simulate topics, and return which of them draw no token.

    Topic k is present in document first[k] (none if -1), and in each later one with probability
    presence[k]. The weights of those that draw no token are added to the documents' `mass`.
    """
    cdef unsigned char[::1] unused = np.zeros(presence.shape[0], np.uint8)
    cdef Py_ssize_t k, recording
    cdef int64_t d
    cdef uint64_t stream
    cdef double budget, skip
    with nogil:
        for k in range(presence.shape[0]):
            for recording in range(2):
                stream, d = substream(seed, k), first[k]
                budget = -log(1 - next_uniform(&stream))
                while d < n_documents and budget > 0:
                    if d >= 0:
                        budget -= weight[k] * rates[d % rates.shape[0]]
                        if recording and d < mass.shape[0]:
                            mass[d] += weight[k]
                    skip = log(1 - next_uniform(&stream)) / log1p(-presence[k])
                    d += 1 + <int64_t>min(skip, n_documents)
                unused[k] = budget > 0
                if not unused[k]:
                    break
    return np.asarray(unused).view(bool)


def split_tokens(const int64_t[::1] indptr, const int32_t[::1] words, const int32_t[::1] counts):
    """Counts of a uniformly random floor(N / 2) of each row's tokens, and of the rest.

    The choice is seeded by the row's content.
    """
    cdef int32_t[::1] chosen = np.zeros(counts.shape[0], np.int32)
    cdef Py_ssize_t d, i, _
    cdef int64_t left, wanted
    cdef uint64_t stream
    cdef bint take
    with nogil:
        for d in range(indptr.shape[0] - 1):
            stream, left = 0, 0
            for i in range(indptr[d], indptr[d + 1]):
                if counts[i]:
                    stream = substream(stream, <uint64_t>words[i] << 32 | counts[i])
                    left += counts[i]
            wanted = left // 2
            for i in range(indptr[d], indptr[d + 1]):
                for _ in range(counts[i]):
                    take = next_uniform(&stream) * left < wanted
                    chosen[i] += take
                    wanted -= take
                    left -= 1
    return np.asarray(chosen), np.subtract(counts, chosen)
