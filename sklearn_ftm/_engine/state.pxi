# The kernels' view of a chain.
#
# With the token removed, every model draws its topic with weight
#
#     (n_dk + shape_k) / (n_k + sum(eta))  *  (n_kw + eta_w)
#
# The first factor is a lane's FACTOR, kept as a vector of which a draw changes two entries.
# The models differ only in shape_k, which is set when a document is opened.

cdef struct Chain:
    Prior prior
    const int64_t* offsets
    Integers words
    topic_t* topics
    float* rates
    topic_t* clusters
    Integers counts
    Py_ssize_t stride
    int32_t* totals
    const float* eta
    const float* pseudo_counts  # words x topics, or NULL
    const float* smoothing  # each topic's sum of priors; infinite where tokens may not move
    Rows rows  # if its entries are not NULL, they stand in for most rows of `counts`


cdef class Tokens:
    """The documents' half of a Chain, whose arrays it keeps alive."""

    cdef Chain chain
    cdef object owners

    def __init__(
        self, const int64_t[::1] offsets, words, topic_t[::1] topics, topic_t[::1] clusters,
        float[::1] rates, Shapes shapes not None,
    ):
        self.owners = offsets, words, topics, clusters, rates, shapes
        self.chain.prior, self.chain.offsets = shapes.prior, &offsets[0]
        self.chain.words, self.chain.topics = integers(words), &topics[0]
        self.chain.clusters, self.chain.rates = &clusters[0], &rates[0]


cdef class State:
    """A whole Chain: tokens, with the words x topics counts and their prior."""

    cdef Chain chain
    cdef object owners

    def __init__(
        self, Tokens tokens not None, counts, int32_t[::1] totals, const float[::1] eta,
        const float[:, ::1] pseudo_counts, const float[::1] smoothing, SparseRows sparse_rows,
    ):
        shape = len(eta), len(totals)
        if (
            counts.shape != shape or not tokens.chain.prior.span <= len(totals) == len(smoothing)
            or pseudo_counts is not None and np.shape(pseudo_counts) != shape
        ):
            raise ValueError("The priors do not have the chain's shape.")
        self.owners = tokens, counts, totals, eta, pseudo_counts, smoothing, sparse_rows
        self.chain = tokens.chain
        self.chain.counts, self.chain.stride = integers(counts), len(totals)
        self.chain.totals, self.chain.eta, self.chain.smoothing = &totals[0], &eta[0], &smoothing[0]
        if pseudo_counts is not None:
            self.chain.pseudo_counts = &pseudo_counts[0, 0]
        if sparse_rows is not None:
            self.chain.rows = sparse_rows.rows


cdef inline vfloat presence_if_unused(const Prior* prior, Py_ssize_t k, float rate) noexcept nogil:
    """q_dk: the probability that a topic is present in a document where it has no token."""
    return sigmoid(load(prior.log_odds + k) - load(prior.boost + k) * splat(rate))


cdef inline void count_document(
    const Chain* chain, int32_t* counts, Py_ssize_t span, Py_ssize_t d
) noexcept nogil:
    cdef Py_ssize_t i, end = chain.offsets[d + 1]
    cdef const topic_t* topics = chain.topics
    for i from 0 <= i < span by WIDTH:
        store(<float*>counts + i, splat(0))
    for i in range(chain.offsets[d], end):
        counts[topics[i]] += 1


cdef inline Integers row_of(Integers counts, Py_ssize_t start) noexcept nogil:
    return Integers(<char*>counts.data + (start << 1 + counts.wide), counts.wide)


cdef inline vfloat load_counts(Integers row, Py_ssize_t k) noexcept nogil:
    if row.wide:
        return to_float(load_int(<int32_t*>row.data + k))
    return to_float(load_short(<uint16_t*>row.data + k))
