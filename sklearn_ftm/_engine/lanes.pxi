# A lane is one document's working memory: these rows, of `span` floats each.
#
# A long document fills its lane. A short one finds it as a document with no tokens would leave it,
# changes only its own topics, and puts those back afterwards.

cdef enum:
    FACTOR
    COUNTS
    REDUCED  # the factor with one token fewer, where there is one
    OTHERS  # n_k + sum(eta) without this document
    SHAPES  # those that differ between documents
    CHANGED  # the topics that a short document had when it was opened, and then zeros
    SUMS  # running sums, which start from those zeros
    ROW  # one word's counts
    LANE_ROWS


cdef enum:
    SHORT = 3 * WIDTH  # a short document has this many topics for each of its tokens, or more


cdef struct Masses:
    # A lane's sums over the topics.
    float weights  # of n_dk + shape_k
    double factors


cdef inline const float** shapes_of(const float* lane, Py_ssize_t span) noexcept nogil:
    """Two rows of shapes: for topics with no other token in the document, and for the rest."""
    return <const float**>(lane + LANE_ROWS * span + 16)  # after room for a sparse row's end


cdef inline float* prefixes_of(float* lane, Py_ssize_t span) noexcept nogil:
    """Sums across the columns, which follow a zero."""
    return lane + LANE_ROWS * span + 24


cdef inline Py_ssize_t size_of_lane(Py_ssize_t span) noexcept nogil:
    # An odd number of cache lines spreads the lanes over the cache's sets.
    return (LANE_ROWS * span + 48) | 16


cdef inline float factor_at(
    const float* lane, Py_ssize_t span, Py_ssize_t k, float count
) noexcept nogil:
    cdef const float* shapes = shapes_of(lane, span)[(<int32_t*>&count)[0] > 0]
    return (count + shapes[k]) / (count + lane[OTHERS * span + k])


cdef inline Py_ssize_t first_short(
    const Chain* chain, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Where the short documents of a range begin. The longest come first."""
    cdef const int64_t* offsets = chain.offsets
    if chain.prior.kind == PRESENCE:  # even the shapes of a document's unused topics are its own
        return last
    while last > first and (offsets[last] - offsets[last - 1]) * SHORT <= chain.prior.span:
        last -= 1
    return last


cdef Masses fill_lane(const Chain* chain, float* lane, float rate) noexcept nogil:
    """Fill a lane that holds integer counts, as if no topic were the document's cluster."""
    cdef Prior prior = chain.prior
    cdef Py_ssize_t k, span = prior.span
    cdef const int32_t* counts = <int32_t*>lane + COUNTS * span
    cdef const int32_t* totals = chain.totals
    cdef const float* smoothing = chain.smoothing
    cdef const float** shapes = shapes_of(lane, span)
    cdef vfloat absent, present, count, others, weight, factor
    cdef vfloat weights = splat(0), factors = splat(0)
    shapes[0] = prior.base if prior.kind == PLAIN else lane + SHAPES * span
    shapes[1] = prior.boost if prior.kind == PRESENCE else shapes[0]
    for k from 0 <= k < span by WIDTH:
        absent = present = load(prior.base + k)
        if prior.kind == PRESENCE:
            present = load(prior.boost + k)
            absent = present * presence_if_unused(&prior, k, rate)
        if prior.kind != PLAIN:
            store(lane + SHAPES * span + k, absent)
        count = to_float(load_int(counts + k))
        others = to_float(load_int(totals + k) - load_int(counts + k)) + load(smoothing + k)
        weight = where(less(splat(1), count), count - splat(1) + present, absent)
        store(lane + REDUCED * span + k, weight / (others + (count - splat(1))))
        weight = where(less(splat(0), count), count + present, absent)
        factor = weight / (count + others)
        weights, factors = weights + weight, factors + factor
        store(lane + FACTOR * span + k, factor)
        store(lane + COUNTS * span + k, count)
        store(lane + OTHERS * span + k, others)
    return Masses(total(weights), total(factors))


cdef inline Masses clear_lane(const Chain* chain, float* lane) noexcept nogil:
    """Make a lane ready for short documents."""
    memset(lane + COUNTS * chain.prior.span, 0, chain.prior.span * sizeof(float))
    return fill_lane(chain, lane, 0)


cdef inline double refresh_topic(const Chain* chain, float* lane, Py_ssize_t k) noexcept nogil:
    """Bring a topic up to date with its count and its shape, and return its factor's change."""
    cdef Py_ssize_t span = chain.prior.span
    cdef float count = lane[COUNTS * span + k], before = lane[FACTOR * span + k]
    lane[OTHERS * span + k] = (chain.totals[k] - <int32_t>count) + chain.smoothing[k]
    lane[FACTOR * span + k] = factor_at(lane, span, k, count)
    lane[REDUCED * span + k] = factor_at(lane, span, k, count - 1)
    return <double>lane[FACTOR * span + k] - before


cdef inline void boost_cluster(
    const Chain* chain, float* lane, Py_ssize_t d, Masses* masses
) noexcept nogil:
    cdef Py_ssize_t k = chain.clusters[d]
    lane[SHAPES * chain.prior.span + k] += chain.prior.boost[k]
    masses.weights += chain.prior.boost[k]
    masses.factors += refresh_topic(chain, lane, k)


cdef inline Masses open_long(const Chain* chain, float* lane, Py_ssize_t d) noexcept nogil:
    """Fill a lane that holds the document's integer counts."""
    cdef Masses masses = fill_lane(chain, lane, chain.rates[d])
    if chain.prior.kind == CLUSTER:
        boost_cluster(chain, lane, d, &masses)
    return masses


cdef inline Masses open_short(
    const Chain* chain, float* lane, Py_ssize_t d, Masses masses
) noexcept nogil:
    """Put a document in a clear lane, whose masses are given."""
    cdef Py_ssize_t i, span = chain.prior.span, length = chain.offsets[d + 1] - chain.offsets[d]
    cdef const topic_t* topics = chain.topics + chain.offsets[d]
    cdef topic_t* changed = <topic_t*>(lane + CHANGED * span)
    for i in range(length):
        changed[i] = topics[i]
        lane[COUNTS * span + topics[i]] += 1
    for i in range(length):
        masses.factors += refresh_topic(chain, lane, topics[i])
    if chain.prior.kind == CLUSTER:
        boost_cluster(chain, lane, d, &masses)
    masses.weights += length
    return masses


cdef inline void clear_topic(const Chain* chain, float* lane, Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t span = chain.prior.span
    cdef float others = chain.totals[k] + chain.smoothing[k]
    lane[COUNTS * span + k], lane[OTHERS * span + k] = 0, others
    lane[FACTOR * span + k] = chain.prior.base[k] / others


cdef inline void close_short(const Chain* chain, float* lane, Py_ssize_t d) noexcept nogil:
    """Clear the topics that the document's tokens were in, and those that they are in now."""
    cdef Py_ssize_t i, k, span = chain.prior.span
    cdef const topic_t* topics = chain.topics + chain.offsets[d]
    cdef const topic_t* changed = <topic_t*>(lane + CHANGED * span)
    for i in range(chain.offsets[d + 1] - chain.offsets[d]):
        clear_topic(chain, lane, changed[i])
        clear_topic(chain, lane, topics[i])
    if chain.prior.kind == CLUSTER:
        k = chain.clusters[d]
        lane[SHAPES * span + k] = chain.prior.base[k]
        clear_topic(chain, lane, k)
