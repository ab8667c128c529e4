# Two sums over the tokens of each pair of topics, from which the odds of a merge are estimated.
#
# With a token left out, its word has a probability under the document's mixture of the two topics,
# and another under the corpus's. The log of their ratio is what the pair gains apart.
#
# A document's topics have the probability of drawing each given those before it. So what they gain
# by a merge is a sum over tokens too, of -ln P(a | a or b, and the earlier tokens).

cdef struct Pairs:
    # One value per topic.
    float* sizes
    float* scales  # from a word's count to its probability
    int32_t* counts  # in the document
    int32_t* earlier  # in the document, before the token


cdef inline void multiply(float* mantissas, int32_t* exponents, vfloat factors) noexcept nogil:
    """A running product is cheaper than a sum of logs, and cannot overflow in this form."""
    cdef vfloat product = load(mantissas) * factors
    store(mantissas, mantissa(product))
    store_int(exponents, load_int(exponents) + exponent(product))


cdef inline void add_separation(
    const Chain* chain, Pairs pairs, Py_ssize_t position, Py_ssize_t next_position,
    float* mantissas, int32_t* exponents,
) noexcept nogil:
    """Multiply a row of the low estimate's products, and the row of the high one's after it."""
    cdef Py_ssize_t k, span = chain.prior.span
    cdef Py_ssize_t a = chain.topics[position], word = get(chain.words, position)
    cdef Integers row = row_of(chain.counts, word * chain.stride)
    cdef Integers next_row = row_of(chain.counts, get(chain.words, next_position) * chain.stride)
    cdef const float* base = chain.prior.base
    cdef vfloat own_size = splat(chain.totals[a] - 1), eta = splat(chain.eta[word])
    # Weights are relative to the token's own topic, so that tiny priors cannot underflow.
    cdef vfloat per_share = splat(1 / (pairs.counts[a] - 1 + base[a]))
    cdef vfloat per_earlier = splat(1 / (pairs.earlier[a] + base[a]))
    cdef float own_total = chain.totals[a] - 1 + chain.smoothing[a]
    cdef vfloat per_word = splat(own_total / (get(row, a) - 1 + chain.eta[word]))
    cdef vfloat size, share, earlier, other, apart, ratio
    for k from 0 <= k < span by WIDTH:
        prefetch(row_of(next_row, k).data)
        size = load(pairs.sizes + k)
        share = (to_float(load_int(pairs.counts + k)) + load(base + k)) * per_share
        earlier = (to_float(load_int(pairs.earlier + k)) + load(base + k)) * per_earlier
        other = (load_counts(row, k) + eta) * load(pairs.scales + k) * per_word
        apart = splat(1) + share * other
        multiply(mantissas + k, exponents + k, apart / (splat(1) + earlier))
        ratio = apart * (own_size + size) / ((splat(1) + share) * (own_size + size * other))
        multiply(mantissas + span + k, exponents + span + k, ratio)


cdef inline Py_ssize_t sampled_token(Py_ssize_t stretch, uint64_t length) noexcept nogil:
    """Its place in the stretch varies, or it might be the same in every document."""
    return stretch * length + substream(0, stretch) % length


def measure_separation(State state, Py_ssize_t first, Py_ssize_t last, Py_ssize_t one_in):
    """For a range of documents, two tables whose [a, b] are sums over the tokens of topic a.

    They are the documents' part of the low estimate, and the high estimate. Of each stretch of
    `one_in` tokens, only one is in the sums.
    """
    cdef Chain chain = state.chain
    cdef Py_ssize_t d, i, k, span = chain.prior.span, end = chain.offsets[last]
    cdef float[:, ::1] mantissas = np.ones((chain.prior.n_topics, 2 * span), np.float32)
    cdef int32_t[:, ::1] exponents = np.zeros((chain.prior.n_topics, 2 * span), np.int32)
    cdef Scratch rows = Scratch(4, span)
    cdef Pairs pairs = Pairs(rows.row(0), rows.row(1), <int32_t*>rows.row(2), <int32_t*>rows.row(3))
    cdef Py_ssize_t stretch = chain.offsets[first] // one_in
    stretch += sampled_token(stretch, one_in) < chain.offsets[first]
    cdef Py_ssize_t token, following = sampled_token(stretch, one_in)
    with nogil:
        for k in range(span):
            pairs.sizes[k] = max(chain.totals[k], 1)
            pairs.scales[k] = 1 / (chain.totals[k] + chain.smoothing[k])
        for d in range(first, last):
            if following >= chain.offsets[d + 1]:
                continue
            count_document(&chain, pairs.counts, span, d)
            memset(pairs.earlier, 0, span * sizeof(int32_t))
            i = chain.offsets[d]
            while following < chain.offsets[d + 1]:
                stretch += 1
                token, following = following, sampled_token(stretch, one_in)
                while i < token:
                    pairs.earlier[chain.topics[i]] += 1
                    i += 1
                k = chain.topics[token]
                add_separation(
                    &chain, pairs, token, min(following, end), &mantissas[k, 0], &exponents[k, 0]
                )
    logs = np.log(mantissas, out=np.asarray(mantissas))
    logs += np.multiply(exponents, np.log(2), dtype=np.float32)
    return logs.reshape(-1, 2, span).swapaxes(0, 1)[:, :, :chain.prior.n_topics]
