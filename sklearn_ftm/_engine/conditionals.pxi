# Sums over the tokens' whole conditional distributions, with nothing redrawn.

def add_conditionals(
    State state, Py_ssize_t first, Py_ssize_t last, float[:, ::1] out, bint by_topic,
    Py_ssize_t owner, Py_ssize_t n_owners,
):
    """For a range of documents, add to the rows of `out` that belong to this owner.

    By word, out[w, k] gains each token's probability of topic k: the expected counts. By topic,
    out[j, k] gains -ln P(j | j or k) for each token in j: the entropy that merging would remove.
    """
    cdef const Chain* chain = &state.chain
    cdef Py_ssize_t span = chain.prior.span
    if out.shape[1] != chain.stride:
        raise ValueError("The output does not have the chain's shape.")
    cdef Scratch scratch = Scratch(LANE_ROWS + 2, span)
    cdef float* lane = scratch.start
    cdef float* weights = lane + SUMS * span
    cdef float* word_weights = lane + ROW * span
    cdef int32_t* repeats = <int32_t*>scratch.row(LANE_ROWS)
    cdef float* numbers = scratch.row(LANE_ROWS + 1)
    cdef float* target
    cdef const char* next_row
    cdef Integers row
    cdef Py_ssize_t d, i, j, k, end, word, topic, next_start
    cdef float own, n_repeats
    cdef vfloat weight, mass, scale
    with nogil:
        for k in range(span):
            numbers[k] = k
        for d in range(first, last):
            open_document(chain, lane, d)
            end = chain.offsets[d]
            while end < chain.offsets[d + 1]:
                i, word = end, get(chain.words, end)
                while end < chain.offsets[d + 1] and get(chain.words, end) == word:
                    end += 1
                if not by_topic and owner_of(word, n_owners) != owner:
                    continue
                row = row_of(chain.counts, word * chain.stride)
                next_start = get(chain.words, min(end + 2, chain.offsets[d + 1])) * chain.stride
                next_row = <char*>row_of(chain.counts, next_start).data
                for k from 0 <= k < span by WIDTH:
                    prefetch(next_row + (k << 1 + row.wide))
                    if not by_topic:
                        prefetch(&out[0, 0] + next_start + k)
                    weight = load_counts(row, k) + splat(chain.eta[word])
                    if chain.pseudo_counts != NULL:
                        weight = weight + load(chain.pseudo_counts + word * chain.stride + k)
                    store(word_weights + k, weight * load(lane + FACTOR * span + k))
                # The tokens of a word that share a topic share their conditional.
                for j in range(i, end):
                    repeats[chain.topics[j]] += 1
                for j in range(i, end):
                    topic = chain.topics[j]
                    n_repeats, repeats[topic] = repeats[topic], 0
                    if n_repeats == 0 or by_topic and topic % n_owners != owner:
                        continue
                    own = get(row, topic) - 1 + chain.eta[word]
                    if chain.pseudo_counts != NULL:
                        own += chain.pseudo_counts[word * chain.stride + topic]
                    own *= factor_at(lane + topic, span, lane[COUNTS * span + topic] - 1)
                    own = max(own, 1e-30)
                    mass = splat(0)
                    for k from 0 <= k < span by WIDTH:
                        weight = where(
                            equal(load(numbers + k), splat(topic)), splat(own), load(word_weights + k)
                        )
                        store(weights + k, weight)
                        mass = mass + weight
                    if by_topic:
                        target, scale = &out[topic, 0], splat(1 / own)
                        for k from 0 <= k < span by WIDTH:
                            weight = vlog(splat(1) + load(weights + k) * scale)
                            store(target + k, load(target + k) + splat(n_repeats) * weight)
                    else:
                        target, scale = &out[word, 0], splat(n_repeats / total(mass))
                        for k from 0 <= k < span by WIDTH:
                            store(target + k, load(target + k) + load(weights + k) * scale)
