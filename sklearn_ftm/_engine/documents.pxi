# Each document's auxiliary variables, given its tokens' topics: its cluster or its present
# topics, its table counts and its rate. Given these, the priors' parameters are conjugate.

cdef enum:
    TABLES, BOOST_TABLES, N_ON, EXPOSURE_ON, EXPOSURE

cdef enum:
    SEATS = 256  # tokens whose uniforms are drawn together


cdef inline double log_gamma_variate(bitgen_t* stream, double shape) noexcept nogil:
    # Boosting the shape keeps the variate of a tiny shape from rounding to zero.
    return (
        log(random_standard_gamma(stream, shape + 1)) + log(1 - next_uniform(stream.state)) / shape
    )


cdef inline float draw_rate(uint64_t* state, double length, double mass) noexcept nogil:
    """-ln(1 - p) for p ~ Beta(length, mass), without forming p, which would round to 1."""
    cdef bitgen_t stream = generator(state)
    cdef double used = random_standard_gamma(&stream, length)
    if mass > 0.1:
        return log1p(used / (random_standard_gamma(&stream, mass) + 1e-300))
    cdef double log_ratio = log(used) - log_gamma_variate(&stream, mass)
    return log_ratio if log_ratio > 30 else log1p(exp(log_ratio))


cdef inline Py_ssize_t draw_cluster(
    const Prior* prior, const int32_t* counts, const float* empty_evidence, float draw, float* row
) noexcept nogil:
    cdef Py_ssize_t k
    cdef vfloat shape
    for k from 0 <= k < prior.span by WIDTH:
        shape = load(prior.base + k) + to_float(load_int(counts + k))
        store(row + k, load(empty_evidence + k) + log_rising(shape, load(prior.boost + k)))
    softmax(prior, row)
    for k in range(prior.n_topics - 1):
        draw -= row[k]
        if draw < 0:
            return k
    return prior.n_topics - 1


cdef inline float draw_presence(
    const Prior* prior, const int32_t* counts, float rate, const uint32_t* keys, Py_ssize_t number,
    float* row,
) noexcept nogil:
    """Set `row` to b_d, and return the sum of the present topics' shapes."""
    cdef Py_ssize_t k
    cdef vfloat on, mass = splat(0)
    for k from 0 <= k < prior.span by WIDTH:
        on = where(
            less(splat(0), to_float(load_int(counts + k)))
            | less(uniforms(keys + k, keys + prior.span + k, number),
                   presence_if_unused(prior, k, rate)),
            splat(1), splat(0),
        )
        store(row + k, on)
        mass = mass + on * load(prior.boost + k)
    return total(mass)


cdef inline void seat_tokens(
    const Chain* chain, Py_ssize_t d, const float* shapes, int32_t* counts, const uint32_t* keys,
    int32_t* tables, Py_ssize_t cluster,
) noexcept nogil:
    """Add the tables that a document's tokens open outside its cluster, and empty `counts`."""
    cdef Py_ssize_t i, k, start, n, first = chain.offsets[d], end = chain.offsets[d + 1]
    cdef const topic_t* topics
    cdef float[SEATS] limits
    cdef int32_t in_cluster = tables[cluster] if cluster >= 0 else 0
    for start from first <= start < end by SEATS:
        topics, n = chain.topics + start, min(SEATS, end - start)
        # A token opens a table with probability shape / (shape + others).
        for i from 0 <= i < n by WIDTH:
            store(limits + i, splat(1) / uniforms(keys, keys + WIDTH, start + i) - splat(1))
        for i in range(n):
            k = topics[i]
            counts[k] -= 1
            tables[k] += counts[k] <= shapes[k] * limits[i]
    if cluster >= 0:
        tables[cluster] = in_cluster


def resample_documents(
    Tokens tokens, Py_ssize_t first, Py_ssize_t last, uint64_t seed, const float[::1] hidden_mass
):
    """Redraw a range of documents, and return the rows of their DocumentStatistics."""
    cdef const Chain* chain = &tokens.chain
    cdef const Prior* prior = &chain.prior
    cdef Scratch scratch = Scratch(6, prior.span)
    cdef int32_t* counts = <int32_t*>scratch.row(0)
    cdef float* row = scratch.row(1)
    cdef float* empty_evidence = scratch.row(2)
    cdef int32_t* tables = <int32_t*>scratch.row(3)
    cdef uint32_t* keys = <uint32_t*>scratch.row(4)
    cdef uint32_t[2 * WIDTH] seat_keys
    cdef const float* shapes = prior.boost if prior.kind == PRESENCE else prior.base
    cdef double[:, ::1] sums = np.zeros((5, prior.n_topics))
    cdef Py_ssize_t d, i, k, cluster = -1, length = 0, previous_length
    cdef double mass, rate, seat, boost = 0, exposure = 0
    cdef uint64_t stream = substream(seed, first)
    with nogil:
        for k in range(2 * prior.span):
            keys[k] = next_bits(&stream)
        for k in range(2 * WIDTH):
            seat_keys[k] = next_bits(&stream)
        for d in range(first, last):
            count_document(chain, counts, prior.span, d)
            length, previous_length = chain.offsets[d + 1] - chain.offsets[d], length
            mass = prior.base_total
            if prior.kind == PRESENCE:
                mass = draw_presence(prior, counts, chain.rates[d], keys, d, row)
                if hidden_mass is not None:
                    mass += hidden_mass[d]
            elif prior.kind == CLUSTER:
                if length != previous_length:
                    for k from 0 <= k < prior.span by WIDTH:
                        store(
                            empty_evidence + k,
                            cluster_log_prior(prior, k, length)
                            - log_rising(load(prior.base + k), load(prior.boost + k)),
                        )
                cluster = draw_cluster(prior, counts, empty_evidence, next_uniform(&stream), row)
                chain.clusters[d] = cluster
                boost = prior.boost[cluster]
                mass += boost
            rate = prior.rate or draw_rate(&stream, length, mass)
            chain.rates[d] = rate
            exposure += rate
            if prior.kind == PRESENCE:
                for k in range(prior.n_topics):
                    sums[N_ON, k] += row[k]
                    sums[EXPOSURE_ON, k] += row[k] * rate
            elif prior.kind == CLUSTER:
                sums[N_ON, cluster] += 1
                sums[EXPOSURE_ON, cluster] += rate
                for i in range(counts[cluster]):
                    seat = next_uniform(&stream) * (shapes[cluster] + boost + i)
                    sums[BOOST_TABLES, cluster] += seat < boost
                    sums[TABLES, cluster] += boost <= seat < boost + shapes[cluster]
            seat_tokens(chain, d, shapes, counts, seat_keys, tables, cluster)
        for k in range(prior.n_topics):
            sums[TABLES, k] += tables[k]
        sums[EXPOSURE, :] = exposure
    return np.asarray(sums)
