# Resampling a bundle of documents, a token of each in turn.
#
# One draw is a long chain of dependent instructions. Taking several documents through each short
# stage together keeps the processor busy meanwhile, and lets one vector serve all of them.

cdef enum:
    MAX_LANES = 32
    LOG_SCALE = 65536  # log-likelihoods are summed as integers, which ignore the order

LOG_LIKELIHOOD_SCALE = LOG_SCALE


cdef struct Move:
    uint32_t word
    topic_t old
    topic_t new


cdef struct Outbox:
    # One list of moves per owner of words, so that the second phase needs no locks.
    Move** ends
    Py_ssize_t n_owners
    int32_t* total_changes
    int64_t log_likelihood


cdef struct Task:
    # What the bundles of one thread's part of a round share.
    const Chain* chain
    float* memory  # a bundle's columns, and then its lanes
    Py_ssize_t n_lanes
    uint64_t seed
    Outbox* outbox
    const Masses* clear  # of the clear lanes that short documents find; NULL for long ones


cdef struct Draws:
    uint32_t[MAX_LANES] low, high  # the keys of the documents' random streams
    float[MAX_LANES] own, smoothing, masses, targets, normalisers
    int32_t[MAX_LANES] logs


cdef struct Bundle:
    # Lane j holds the j-th longest document, so those still active come first.
    Py_ssize_t n_active
    float* columns  # a vector per lane: the weights of the other topics, summed down the columns
    Token* tokens
    Draws* draws


cdef inline Py_ssize_t owner_of(Py_ssize_t word, Py_ssize_t n_owners) noexcept nogil:
    return <uint64_t><uint32_t>((word >> 3) * 0x9e3779b9U) * n_owners >> 32


cdef inline void post(Outbox* outbox, Move move) noexcept nogil:
    cdef Move** end = outbox.ends + owner_of(move.word, outbox.n_owners)
    end[0][0] = move
    end[0] += 1
    outbox.total_changes[move.old] -= 1
    outbox.total_changes[move.new] += 1


cdef inline float* lane_in(float* memory, Py_ssize_t span, Py_ssize_t j) noexcept nogil:
    return memory + MAX_LANES * WIDTH + j * size_of_lane(span)


cdef inline float* lane_of(Bundle bundle, Layout layout, Py_ssize_t j) noexcept nogil:
    return lane_in(bundle.columns, layout.span, j)


cdef inline void open_bundle(
    const Task* task, Layout layout, Bundle bundle, Py_ssize_t first
) noexcept nogil:
    cdef const Chain* chain = task.chain
    cdef Py_ssize_t j, span = layout.span
    cdef uint64_t key
    cdef float* lane
    cdef Token* token
    cdef Masses masses
    for j in range(MAX_LANES):
        bundle.draws.own[j] = bundle.draws.normalisers[j] = 1
        bundle.draws.low[j] = bundle.draws.high[j] = 0
        bundle.draws.logs[j] = bundle.draws.smoothing[j] = 0
    # Apart from the next loop, whose vector loads would have to wait for these stores.
    for j in range(0 if task.clear else bundle.n_active):
        count_document(chain, <int32_t*>lane_of(bundle, layout, j) + COUNTS * span, span, first + j)
    for j in range(bundle.n_active):
        lane, token = lane_of(bundle, layout, j), &bundle.tokens[j]
        token.start, token.word, token.n_entries = chain.offsets[first + j], -1, -1
        token.is_weighed = False
        look_ahead(chain, layout, token, token.start)
        if task.clear:
            masses = open_short(chain, lane, first + j, task.clear[0])
        else:
            masses = open_long(chain, lane, first + j)
        bundle.draws.normalisers[j] = max(masses.weights - 1, 1e-6)
        key = substream(task.seed, first + j)
        bundle.draws.low[j], bundle.draws.high[j] = key, key >> 32
        token.old, token.factor, token.factor_total = 0, lane[FACTOR * span], masses.factors


cdef inline Py_ssize_t weigh_sparse(
    Layout layout, Bundle bundle, const int32_t* lanes, Py_ssize_t n_lanes, int32_t* longer,
    bint first,
) noexcept nogil:
    """Weigh a vector of each lane's row. List those that have more, and return their number."""
    cdef Py_ssize_t j, k, n_longer = 0
    for k in range(n_lanes):
        j = longer[n_longer] = lanes[k]
        n_longer += weigh_entries(
            layout.span, lane_of(bundle, layout, j), bundle.tokens + j, bundle.columns + j * WIDTH,
            first,
        )
    return n_longer


cdef inline void weigh_bundle(Layout layout, Bundle bundle) noexcept nogil:
    """Only with many topics does it pay to pass over the tokens that are weighed already."""
    cdef Py_ssize_t j, k, n_sparse = 0, n_dense = 0 if layout.mixed else bundle.n_active
    cdef int32_t[MAX_LANES] dense, sparse, longer
    cdef float* lane
    cdef Token* token
    for j in range(bundle.n_active if layout.mixed else 0):
        sparse[n_sparse] = dense[n_dense] = j
        token = &bundle.tokens[j]
        n_sparse += (not token.is_weighed) & (token.n_entries >= 0)
        n_dense += (not token.is_weighed) & (token.n_entries < 0)
        token.is_weighed = True
    for k in range(n_dense):
        j = dense[k] if layout.mixed else k
        lane = lane_of(bundle, layout, j)
        bundle.draws.own[j] = weigh(layout, lane, bundle.tokens + j, bundle.columns + j * WIDTH)
        if layout.mixed:
            bundle.draws.smoothing[j] = 0
    k = weigh_sparse(layout, bundle, sparse, n_sparse, longer, True)
    while k:  # a vector of each row in turn, since their lengths cannot be predicted
        k = weigh_sparse(layout, bundle, longer, k, longer, False)
    for k in range(n_sparse):
        j = sparse[k]
        lane = lane_of(bundle, layout, j)
        bundle.draws.own[j] = own_entry_weight(layout.span, lane, bundle.tokens + j)
        bundle.draws.smoothing[j] = smoothing_weight(bundle.tokens + j)


cdef inline vfloat row_totals(const float* square) noexcept nogil:
    """The sum of each of WIDTH vectors."""
    cdef vfloat[WIDTH] sums
    cdef Py_ssize_t j
    for j in range(WIDTH // 2):
        sums[WIDTH // 2 + j] = pair_sums(
            load(square + 2 * j * WIDTH), load(square + (2 * j + 1) * WIDTH)
        )
    for j in range(WIDTH // 2 - 1, 0, -1):
        sums[j] = pair_sums(sums[2 * j], sums[2 * j + 1])
    return sums[1]


cdef inline uint64_t draw_targets(Layout layout, Bundle bundle, uint32_t i) noexcept nogil:
    """Draw a point in each token's weights, and return a bit for each that leaves its topic."""
    cdef Py_ssize_t j
    cdef uint64_t leaving = 0
    cdef vfloat others, mass, target
    for j from 0 <= j < bundle.n_active by WIDTH:
        others = row_totals(bundle.columns + j * WIDTH)
        if layout.mixed:
            others = others + load(bundle.draws.smoothing + j)
        mass = others + load(bundle.draws.own + j)
        target = uniforms(bundle.draws.low + j, bundle.draws.high + j, i) * mass
        store(bundle.draws.masses + j, mass)
        store(bundle.draws.targets + j, target)
        leaving |= less_bits(target, others) << j
    return leaving & (<uint64_t>1 << bundle.n_active) - 1


cdef inline void move_leaving(
    const Chain* chain, Layout layout, Bundle bundle, uint64_t leaving, uint32_t i, Outbox* outbox
) noexcept nogil:
    cdef int32_t[MAX_LANES] new
    cdef Py_ssize_t j
    cdef uint64_t bits = leaving
    cdef float* lane
    cdef Token* token
    cdef vfloat columns
    while bits:
        j, bits = lowest_bit(bits), bits & bits - 1
        lane, token = lane_of(bundle, layout, j), &bundle.tokens[j]
        columns = load(bundle.columns + j * WIDTH)
        if layout.mixed and token.n_entries >= 0:
            new[j] = search_sparse(layout, lane, token, columns, bundle.draws.targets[j])
        else:
            new[j] = search(layout, lane, token, columns, bundle.draws.targets[j], True)
    while leaving:
        j, leaving = lowest_bit(leaving), leaving & leaving - 1
        lane, token = lane_of(bundle, layout, j), &bundle.tokens[j]
        token.is_weighed = False
        if move_token(layout, lane, token, new[j]):
            chain.topics[token.start + i] = new[j]
            post(outbox, Move(token.word, token.old, new[j]))
            if token.next_word == token.word:
                move_in_copy(chain, layout, lane, token, new[j])


cdef inline void sample_bundle(
    const Task* task, Layout layout, Py_ssize_t first, Py_ssize_t n_documents
) noexcept nogil:
    cdef Chain chain = task.chain[0]  # the compiler can keep a local copy in registers
    cdef Outbox outbox = task.outbox[0]
    cdef Token[MAX_LANES] tokens
    cdef Draws draws
    cdef Bundle bundle = Bundle(n_documents, task.memory, &tokens[0], &draws)
    cdef Py_ssize_t j
    cdef uint32_t i = 0
    cdef vfloat logs
    open_bundle(task, layout, bundle, first)
    while bundle.n_active:
        if i % 16 == 0:
            for j in range(bundle.n_active):  # too many streams for the hardware to prefetch
                prefetch(row_of(chain.words, tokens[j].start + i + 32).data)
                prefetch(chain.topics + tokens[j].start + i + 32)
                outbox.log_likelihood += draws.logs[j]
            memset(draws.logs, 0, sizeof(draws.logs))
        for j in range(bundle.n_active):
            lift(&chain, layout, lane_of(bundle, layout, j), tokens + j, tokens[j].start + i)
        weigh_bundle(layout, bundle)
        move_leaving(&chain, layout, bundle, draw_targets(layout, bundle, i), i, &outbox)
        for j from 0 <= j < bundle.n_active by WIDTH:
            logs = vlog(load(draws.masses + j) / load(draws.normalisers + j)) * splat(LOG_SCALE)
            store_int(draws.logs + j, load_int(draws.logs + j) + to_int(logs))
        i += 1
        for j in range(bundle.n_active - 1, -1, -1):
            if tokens[j].start + i < chain.offsets[first + j + 1]:
                break
            outbox.log_likelihood += draws.logs[j]
            bundle.n_active = j
    for j in range(n_documents if task.clear else 0):
        close_short(&chain, lane_of(bundle, layout, j), first + j)
    task.outbox[0] = outbox
