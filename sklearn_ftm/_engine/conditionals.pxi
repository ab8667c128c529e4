# Sums over the tokens' whole conditional distributions, with nothing redrawn.

def add_conditionals(
    State state, Py_ssize_t first, Py_ssize_t last, float[:, ::1] out, bint by_topic,
    Py_ssize_t owner, Py_ssize_t n_owners,
):
    """For a range of documents, add to the rows of `out` that belong to this owner.

    By word, out[w, k] gains each token's probability of topic k: the expected counts. By topic,
    out[j, k] gains -ln P(j | j or k) for each token in j: the entropy that merging would remove.
    Words with sparse rows are left out.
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
                if not is_dense(&chain.rows, word):
                    continue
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
                    if by_topic:  # the diagonal is never read
                        target, scale = &out[topic, 0], splat(1 / own)
                        for k from 0 <= k < span by WIDTH:
                            weight = vlog(splat(1) + load(word_weights + k) * scale)
                            store(target + k, load(target + k) + splat(n_repeats) * weight)
                        continue
                    mass = splat(0)
                    for k from 0 <= k < span by WIDTH:
                        weight = load(word_weights + k)
                        weight = where(equal(load(numbers + k), splat(topic)), splat(own), weight)
                        store(weights + k, weight)
                        mass = mass + weight
                    target, scale = &out[word, 0], splat(n_repeats / total(mass))
                    for k from 0 <= k < span by WIDTH:
                        store(target + k, load(target + k) + load(weights + k) * scale)


def add_sparse_conditionals(
    State state, Py_ssize_t first, Py_ssize_t last, float[::1] out, Py_ssize_t owner,
    Py_ssize_t n_owners,
):
    """Add expected counts to `out`, which has one value per entry of the sparse rows.

    A token in topic j came from eta's part of the weights with probability eta / (n_jw + eta).
    That share stays in j, and the rest is spread like the counts' part, which has the same mean.
    """
    cdef const Chain* chain = &state.chain
    cdef Py_ssize_t span = chain.prior.span
    cdef Scratch scratch = Scratch(LANE_ROWS, span)
    cdef float* lane = scratch.start
    cdef float* weights = lane + SUMS * span
    cdef float* target
    cdef int32_t* row
    cdef Py_ssize_t d, i, j, word, topic, n_entries
    cdef float own, n_others, staying
    cdef vint entries
    cdef vfloat weight, mass, scale
    with nogil:
        for d in range(first, last):
            open_document(chain, lane, d)
            for i in range(chain.offsets[d], chain.offsets[d + 1]):
                word, topic = get(chain.words, i), chain.topics[i]
                if is_dense(&chain.rows, word) or owner_of(word, n_owners) != owner:
                    continue
                row = entries_of(&chain.rows, get(chain.words, min(i + 3, chain.offsets[d + 1])))
                prefetch(row)
                prefetch(&out[row - chain.rows.entries])
                row, n_entries = entries_of(&chain.rows, word), chain.rows.extents[word].length
                target = &out[row - chain.rows.entries]
                j = place_of(row, topic << COUNT_BITS) - row
                n_others = (row[j] & COUNT_MASK) - 1
                if n_others == 0:
                    target[j] += 1
                    continue
                staying = chain.eta[word] / (n_others + chain.eta[word])
                own = n_others * factor_at(lane + topic, span, lane[COUNTS * span + topic] - 1)
                mass = splat(0)
                for j from 0 <= j < n_entries by WIDTH:
                    entries = load_int(row + j)
                    weight = where(
                        equal_int(entries >> COUNT_BITS, <int>topic), splat(max(own, 1e-30)),
                        entry_weights(entries, lane + FACTOR * span),
                    )
                    store(weights + j, weight)
                    mass = mass + weight
                scale = splat((1 - staying) / total(mass))
                for j from 0 <= j < n_entries by WIDTH:
                    weight = where(
                        equal_int(load_int(row + j) >> COUNT_BITS, <int>topic), splat(staying),
                        splat(0),
                    )
                    store(target + j, load(target + j) + load(weights + j) * scale + weight)
