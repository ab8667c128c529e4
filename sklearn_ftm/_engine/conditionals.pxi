# Sums over the tokens' whole conditional distributions, with nothing redrawn.

cdef enum:
    MAX_RUNS = 256
    AHEAD = 4  # runs that are prefetched


cdef struct Run:
    # Neighbouring tokens of one word and topic, which share their conditional.
    uint32_t word
    uint32_t topic
    uint32_t length


cdef struct Share:
    # The tokens that one thread sums, so that no two write the same row.
    Py_ssize_t owner, n_owners
    bint sparse  # whether those with sparse rows, or all others


cdef inline Py_ssize_t collect_runs(
    const Chain* chain, Share share, Py_ssize_t start, Py_ssize_t end, Run* runs
) noexcept nogil:
    """List a share of at most MAX_RUNS tokens, with no branch on the data."""
    cdef Py_ssize_t i, n = 0, n_kept = 0
    cdef uint32_t word, topic, last_word = -1, last_topic = 0, length = 0
    cdef bint same
    cdef Run run
    for i in range(start, end):
        word, topic = get(chain.words, i), chain.topics[i]
        same = (word == last_word) & (topic == last_topic)
        n += not same
        last_word, last_topic, length = word, topic, same * length + 1
        runs[n - 1] = Run(word, topic, length)
    if share.n_owners == 1 and chain.rows.entries == NULL:
        return n
    for i in range(n):
        run = runs[n_kept] = runs[i]
        n_kept += (is_dense(&chain.rows, run.word) != share.sparse) & (
            owner_of(run.word, share.n_owners) == share.owner
        )
    return n_kept


cdef inline void add_dense_run(
    const Chain* chain, float* lane, const Run* run, float* out
) noexcept nogil:
    cdef Py_ssize_t k, span = chain.prior.span, start = run.word * chain.stride
    cdef Py_ssize_t later = run[AHEAD].word * chain.stride
    cdef Integers row = row_of(chain.counts, start)
    cdef float* weights = lane + SUMS * span
    cdef float own = get(row, run.topic) - 1 + chain.eta[run.word]
    cdef vfloat weight, scale, mass = splat(0), eta = splat(chain.eta[run.word])
    if chain.pseudo_counts != NULL:
        own += chain.pseudo_counts[start + run.topic]
    own = max(own * lane[REDUCED * span + run.topic], 1e-30)
    for k from 0 <= k < span by WIDTH:
        prefetch(row_of(chain.counts, later + k).data)
        weight = load_counts(row, k) + eta
        if chain.pseudo_counts != NULL:
            weight = weight + load(chain.pseudo_counts + start + k)
        weight = weight * load(lane + FACTOR * span + k)
        weight = where(equal_int(NUMBERS, <int>(run.topic - k)), splat(own), weight)
        store(weights + k, weight)
        mass = mass + weight
    scale = splat(run.length / total(mass))
    for k from 0 <= k < span by WIDTH:
        prefetch(out + later + k)
        store(out + start + k, load(out + start + k) + load(weights + k) * scale)


cdef inline void add_sparse_run(
    const Chain* chain, float* lane, const Run* run, float* out
) noexcept nogil:
    """A token in topic j came from eta's part of the weights with probability eta / (n_jw + eta).

    That share stays in j, and the rest is spread like the counts' part, which has the same mean.
    """
    cdef Py_ssize_t span = chain.prior.span, n_entries = chain.rows.extents[run.word].length
    cdef int32_t* row = entries_of(&chain.rows, run[AHEAD].word)
    prefetch(row)
    prefetch(out + (row - chain.rows.entries))
    row = entries_of(&chain.rows, run.word)
    out += row - chain.rows.entries
    cdef int topic = run.topic
    cdef Py_ssize_t j = place_of(row, topic << COUNT_BITS) - row
    cdef float* weights = lane + SUMS * span
    cdef float n_others = (row[j] & COUNT_MASK) - 1
    cdef float staying = chain.eta[run.word] / (n_others + chain.eta[run.word])
    cdef vfloat own = splat(max(n_others * lane[REDUCED * span + topic], 1e-30))
    cdef vfloat weight, mass = splat(0)
    for j from 0 <= j < n_entries by WIDTH:
        weight = entry_weights(load_int(row + j), lane + FACTOR * span)
        weight = where(equal_int(load_int(row + j) >> COUNT_BITS, topic), own, weight)
        store(weights + j, weight)
        mass = mass + weight
    cdef vfloat scale = splat(run.length * (1 - staying) / total(mass))
    own = splat(run.length * staying)
    for j from 0 <= j < n_entries by WIDTH:
        weight = where(equal_int(load_int(row + j) >> COUNT_BITS, topic), own, splat(0))
        store(out + j, load(out + j) + load(weights + j) * scale + weight)


cdef void add_share(
    State state, Py_ssize_t first, Py_ssize_t last, Share share, float* out
) except *:
    cdef Chain chain = state.chain
    cdef Py_ssize_t d, j, start, end, span = chain.prior.span
    cdef Scratch scratch = Scratch(1, size_of_lane(span)), memory = Scratch(3, MAX_RUNS + AHEAD)
    cdef float* lane = scratch.start
    cdef Run* runs = <Run*>memory.start
    cdef Py_ssize_t middle = first_short(&chain, first, last)
    cdef Masses clear
    with nogil:
        for d in range(first, last):
            if d == middle:
                clear = clear_lane(&state.chain, lane)
            if d >= middle:
                open_short(&state.chain, lane, d, clear)
            else:
                count_document(&state.chain, <int32_t*>lane + COUNTS * span, span, d)
                open_long(&state.chain, lane, d)
            for start from chain.offsets[d] <= start < chain.offsets[d + 1] by MAX_RUNS:
                end = min(start + MAX_RUNS, chain.offsets[d + 1])
                for j in range(collect_runs(&chain, share, start, end, runs)):
                    if share.sparse:
                        add_sparse_run(&chain, lane, runs + j, out)
                    else:
                        add_dense_run(&chain, lane, runs + j, out)
            if d >= middle:
                close_short(&state.chain, lane, d)


def add_conditionals(
    State state, Py_ssize_t first, Py_ssize_t last, float[:, ::1] out, Py_ssize_t owner,
    Py_ssize_t n_owners,
):
    """For a range of documents, add to the rows of `out` that belong to this owner.

    out[w, k] gains each token's probability of topic k. Words with sparse rows are left out.
    """
    if out.shape[1] != state.chain.stride:
        raise ValueError("The output does not have the chain's shape.")
    add_share(state, first, last, Share(owner, n_owners, False), &out[0, 0])


def add_sparse_conditionals(
    State state, Py_ssize_t first, Py_ssize_t last, float[::1] out, Py_ssize_t owner,
    Py_ssize_t n_owners,
):
    """Add expected counts to `out`, which has one value per entry of the sparse rows."""
    add_share(state, first, last, Share(owner, n_owners, True), &out[0])
