# What the words say for keeping two topics apart.
#
# A word's tokens in a or b choose between the two with a probability of their own, which is
# Beta(c share, c (1 - share)), where share is a's part of both topics' tokens. If the two are one
# topic, the probability is share itself. Each word's total is given, so how well the prior fits
# the words' frequencies counts for nothing, and neither does a word that occurs once.
#
# The log Bayes factor is what a's tokens would give if the word had none in b, plus the same for
# b's, plus a correction for the few words that are in both.

cdef inline Py_ssize_t list_topics(
    Integers row, Py_ssize_t span, int32_t* topics, float* counts
) noexcept nogil:
    """Write the topics that hold a word and its counts in them, and return how many there are."""
    cdef Py_ssize_t k, first, n = 0
    cdef uint64_t bits
    for first from 0 <= first < span by 64:
        bits = 0
        for k from 0 <= k < min(64, span - first) by WIDTH:
            bits |= less_bits(splat(0), load_counts(row, first + k)) << k
        while bits:
            k, bits = first + lowest_bit(bits), bits & bits - 1
            topics[n], counts[n] = k, get(row, k)
            n += 1
    return n


def add_word_evidence(
    table, const float[::1] concentrations, const float[::1] shares, Py_ssize_t first,
    Py_ssize_t last, float[:, ::1] alone, float[:, ::1] together,
):
    """For a range of words, add to two tables.

    alone[a, i] is for a's tokens at shares[i], and together[a, b] is the correction, for b < a.
    """
    cdef Integers table_counts = integers(table)
    cdef Py_ssize_t w, i, j, n, span = together.shape[0], stride = table.shape[1]
    cdef Scratch scratch = Scratch(4, span)
    cdef int32_t* topics = <int32_t*>scratch.row(0)
    cdef float* counts = scratch.row(1)
    cdef float* risings = scratch.row(2)
    cdef float* terms = scratch.row(3)
    cdef float* out
    cdef vfloat c, own, rising, share, term
    if not span == together.shape[1] == alone.shape[0] <= stride or alone.shape[1] != len(shares):
        raise ValueError("The output does not have the chain's shape.")
    with nogil:
        for w in range(first, last):
            n = list_topics(row_of(table_counts, w * stride), span, topics, counts)
            c = splat(concentrations[w])
            for j from 0 <= j < n by WIDTH:
                store(risings + j, log_rising(c, load(counts + j)))
            for i in range(n):
                own, rising, out = splat(counts[i]), splat(risings[i]), &alone[topics[i], 0]
                for j from 0 <= j < shares.shape[0] * (counts[i] > 1) by WIDTH:
                    share = load(&shares[j])
                    term = log_rising(c * share, own) - own * vlog(share) - rising
                    store(out + j, load(out + j) + term)
                for j from 0 <= j < i by WIDTH:
                    term = rising + load(risings + j) - log_rising(c, own + load(counts + j))
                    store(terms + j, term)
                out = &together[topics[i], 0]
                for j in range(i):
                    out[topics[j]] += terms[j]
