# The token kernel.
#
# A sweep is a series of rounds. In a round's first phase each of its documents is resampled
# against the word-topic counts as the round found them, plus the document's own changes. The
# second phase applies everyone's moves. No document sees another of its round, so threads and
# lanes may share them out in any way with the same result. Rounds of one document are the exact
# collapsed Gibbs sampler.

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


cdef inline Py_ssize_t owner_of(Py_ssize_t word, Py_ssize_t n_owners) noexcept nogil:
    return <uint64_t><uint32_t>((word >> 3) * 0x9e3779b9U) * n_owners >> 32


cdef inline void post(Outbox* outbox, Move move) noexcept nogil:
    cdef Move** end = outbox.ends + owner_of(move.word, outbox.n_owners)
    end[0][0] = move
    end[0] += 1
    outbox.total_changes[move.old] -= 1
    outbox.total_changes[move.new] += 1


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


cdef inline void sample_bundle(
    const Chain* shared, Layout layout, float* lanes, Py_ssize_t first, Py_ssize_t n_lanes,
    uint64_t seed, Outbox* shared_outbox,
) noexcept nogil:
    """Resample consecutive documents, longest first, a token of each in turn.

    One draw is a long chain of dependent instructions. Taking several documents through each
    short stage together keeps the processor busy meanwhile.
    """
    cdef Chain chain = shared[0]
    cdef Outbox outbox = shared_outbox[0]
    cdef Py_ssize_t span = layout.span, lane_size = size_of_lane(span)
    cdef Token[MAX_LANES] tokens
    cdef uint32_t[MAX_LANES] low, high
    cdef float[MAX_LANES] own, smoothing, masses, targets, normalisers
    cdef int32_t[MAX_LANES] logs, news, dense, sparse
    cdef Py_ssize_t j, k, n_sparse, n_dense, n_left, n_active = n_lanes
    cdef uint64_t key, bits, leaving
    cdef vfloat others, mass, target
    cdef uint32_t i = 0
    cdef float* columns = lanes
    cdef float* lane
    cdef Token* token
    lanes += MAX_LANES * WIDTH
    for j in range(MAX_LANES):
        own[j] = normalisers[j] = 1
        low[j] = high[j] = logs[j] = smoothing[j] = 0
    # Apart from the next loop, whose vector loads would have to wait for these stores.
    for j in range(n_lanes):
        count_document(shared, <int32_t*>lanes + j * lane_size + COUNTS * span, span, first + j)
    for j in range(n_lanes):
        lane, token = lanes + j * lane_size, tokens + j
        normalisers[j] = max(open_document(shared, lane, first + j) - 1, 1e-6)
        key = substream(seed, first + j)
        low[j], high[j] = key, key >> 32
        token.start, token.word, token.n_entries = chain.offsets[first + j], -1, -1
        token.old, token.factor = 0, lane[FACTOR * span]
        look_ahead(&chain, layout, token, token.start)
        if layout.mixed:
            mass = splat(0)
            for k from 0 <= k < span by WIDTH:
                mass = mass + load(lane + FACTOR * span + k)
            token.factor_total = total(mass)
    while n_active:
        for j in range(n_active if i % 16 == 0 else 0):  # too many streams for the hardware
            prefetch(row_of(chain.words, tokens[j].start + i + 32).data)
            prefetch(chain.topics + tokens[j].start + i + 32)
            outbox.log_likelihood += logs[j]
            logs[j] = 0
        n_sparse = n_dense = 0
        for j in range(n_active):
            lift(&chain, layout, lanes + j * lane_size, tokens + j, tokens[j].start + i)
            if layout.mixed:
                store(columns + j * WIDTH, splat(0))
                sparse[n_sparse] = dense[n_dense] = j
                n_sparse += tokens[j].n_entries >= 0
                n_dense += tokens[j].n_entries < 0
        for k in range(n_dense if layout.mixed else n_active):
            j = dense[k] if layout.mixed else k
            own[j] = weigh(layout, lanes + j * lane_size, tokens + j, columns + j * WIDTH)
            if layout.mixed:
                smoothing[j] = 0
        while n_sparse:  # a vector of each row in turn, since their lengths cannot be predicted
            n_left = 0
            for k in range(n_sparse):
                j = sparse[n_left] = sparse[k]
                lane, token = lanes + j * lane_size, tokens + j
                n_left += weigh_entries(span, lane, token, columns + j * WIDTH)
            n_sparse = n_left
        for j in range(n_active if layout.mixed else 0):
            if tokens[j].n_entries >= 0:
                own[j] = own_entry_weight(span, lanes + j * lane_size, tokens + j)
                smoothing[j] = smoothing_weight(tokens + j)
        leaving = 0
        for j from 0 <= j < n_active by WIDTH:
            others = row_totals(columns + j * WIDTH)
            if layout.mixed:
                others = others + load(smoothing + j)
            mass = others + load(own + j)
            target = uniforms(low + j, high + j, i) * mass
            store(targets + j, target)
            leaving |= less_bits(target, others) << j
            store(masses + j, mass)
        bits = leaving = leaving & (<uint64_t>1 << n_active) - 1
        while bits:
            j = lowest_bit(bits)
            bits &= bits - 1
            lane, token, mass = lanes + j * lane_size, tokens + j, load(columns + j * WIDTH)
            if layout.mixed and token.n_entries >= 0:
                news[j] = search_sparse(layout, lane, token, mass, targets[j])
            else:
                news[j] = search(layout, lane, token, mass, targets[j], True)
        while leaving:
            j = lowest_bit(leaving)
            leaving &= leaving - 1
            lane, token = lanes + j * lane_size, tokens + j
            k = news[j]
            if move_token(layout, lane, token, k):
                chain.topics[token.start + i] = k
                post(&outbox, Move(token.word, token.old, k))
                if span <= 128 or token.next_word == token.word:
                    move_in_copy(&chain, layout, lane, token, k)
        for j from 0 <= j < n_active by WIDTH:
            mass = vlog(load(masses + j) / load(normalisers + j)) * splat(LOG_SCALE)
            store_int(logs + j, load_int(logs + j) + to_int(mass))
        i += 1
        while n_active and tokens[n_active - 1].start + i == chain.offsets[first + n_active]:
            n_active -= 1
            outbox.log_likelihood += logs[n_active]
    shared_outbox[0] = outbox


cdef void sample_documents(
    const Chain* chain, float* lanes, Py_ssize_t n_lanes, Py_ssize_t first, Py_ssize_t last,
    uint64_t seed, Outbox* outbox,
) noexcept nogil:
    cdef Py_ssize_t size, span = chain.prior.span, group = 16 // WIDTH
    cdef bint wide = chain.counts.wide, seeded = chain.pseudo_counts != NULL
    while first < last:
        size = last - first
        if size > n_lanes:
            size = min(n_lanes, (size + 1) // 2)
        # Each constant layout compiles to its own unrolled copy of the kernel.
        if chain.rows.entries != NULL:
            sample_bundle(chain, Layout(span, 4, 0, 0, 1), lanes, first, size, seed, outbox)
        elif span > 128:
            if wide or seeded:
                sample_bundle(
                    chain, Layout(span, 4, wide, seeded, 0), lanes, first, size, seed, outbox
                )
            else:
                sample_bundle(chain, Layout(span, 4, 0, 0, 0), lanes, first, size, seed, outbox)
        elif seeded:
            sample_bundle(chain, Layout(span, group, wide, 1, 0), lanes, first, size, seed, outbox)
        elif wide:
            sample_bundle(chain, Layout(span, group, 1, 0, 0), lanes, first, size, seed, outbox)
        elif span == 16:
            sample_bundle(chain, Layout(16, group, 0, 0, 0), lanes, first, size, seed, outbox)
        elif span == 32:
            sample_bundle(chain, Layout(32, group, 0, 0, 0), lanes, first, size, seed, outbox)
        elif span == 64:
            sample_bundle(chain, Layout(64, group, 0, 0, 0), lanes, first, size, seed, outbox)
        elif span == 112:
            sample_bundle(chain, Layout(112, group, 0, 0, 0), lanes, first, size, seed, outbox)
        else:
            sample_bundle(chain, Layout(span, group, 0, 0, 0), lanes, first, size, seed, outbox)
        first += size


cdef inline void apply_moves(const Chain* chain, const Move* move, const Move* end) noexcept nogil:
    cdef Integers counts = chain.counts
    cdef Py_ssize_t stride = chain.stride
    cdef Rows rows = chain.rows
    while move < end:
        if is_dense(&rows, move.word):
            add(counts, move.word * stride + move.old, -1)
            add(counts, move.word * stride + move.new, 1)
        else:
            if move + 8 < end:
                prefetch(entries_of(&rows, move[8].word))
            move_entry(
                entries_of(&rows, move.word), &rows.extents[move.word].length, move.old, move.new
            )
        move += 1


cdef class Sweeper:
    """A queue of rounds, which any number of threads may work on through `run`.

    `parts[r]` cuts round r's documents into one range per thread. Rounds are numbered on
    through the sweeps, from `first` up to `last`. `log_likelihoods` gains, for each sweep, the
    tokens' log probabilities given all other tokens.
    """

    cdef State state
    cdef const int64_t[:, ::1] parts
    cdef Py_ssize_t n_parts, first, last, capacity, n_lanes
    cdef uint64_t seed
    cdef int64_t[::1] log_likelihoods
    cdef int64_t n_claimed, n_done
    cdef uint64_t[::1] moves
    cdef Scratch ends, total_changes

    def __init__(self, State state, parts, first, last, seed, log_likelihoods):
        cdef Py_ssize_t r
        self.state, self.parts, self.first, self.last, self.seed = state, parts, first, last, seed
        self.n_parts = self.parts.shape[1] - 1
        for r in range(len(parts)):
            self.capacity = max(
                self.capacity, self.token_at(r, self.n_parts) - self.token_at(r, 0)
            )
        self.moves = np.empty(self.n_parts * self.capacity, np.uint64)
        self.ends = Scratch(self.n_parts, 2 * self.n_parts)
        self.total_changes = Scratch(self.n_parts, state.chain.prior.span)
        self.log_likelihoods = log_likelihoods
        # More lanes hide more latency, until they outgrow the first cache.
        span = state.chain.prior.span
        self.n_lanes = 32 if span <= 64 else 16 if span <= 128 else 8 if span <= 512 else 4

    def run(self):
        cdef Py_ssize_t lane_size = size_of_lane(self.state.chain.prior.span)
        cdef Scratch scratch = Scratch(1, MAX_LANES * WIDTH + self.n_lanes * lane_size)
        cdef int64_t task, phase, spins
        with nogil:
            while True:
                task = atomic_add(&self.n_claimed, 1)
                phase = task // self.n_parts
                if phase >= 2 * (self.last - self.first):
                    break
                spins = 0
                while atomic_read(&self.n_done) < phase * self.n_parts:
                    spins += 1
                    cpu_pause()
                    if spins > 1000:
                        sched_yield()
                if phase % 2 == 0:
                    self.sample(scratch.start, self.first + phase // 2, task % self.n_parts)
                else:
                    self.commit(self.first + phase // 2, task % self.n_parts)
                atomic_add(&self.n_done, 1)

    cdef inline Py_ssize_t token_at(self, Py_ssize_t r, Py_ssize_t part) noexcept nogil:
        return self.state.chain.offsets[self.parts[r, part]]

    cdef inline Move* list_of(self, Py_ssize_t r, Py_ssize_t part, Py_ssize_t owner) noexcept nogil:
        cdef Py_ssize_t offset = self.token_at(r, part) - self.token_at(r, 0)
        return <Move*>&self.moves[0] + owner * self.capacity + offset

    cdef void sample(self, float* lanes, Py_ssize_t number, Py_ssize_t part) noexcept nogil:
        cdef Py_ssize_t owner, r = number % self.parts.shape[0]
        cdef Py_ssize_t sweep = number // self.parts.shape[0]
        cdef Outbox outbox = Outbox(
            <Move**>self.ends.row(part), self.n_parts, <int32_t*>self.total_changes.row(part), 0
        )
        for owner in range(self.n_parts):
            outbox.ends[owner] = self.list_of(r, part, owner)
        memset(outbox.total_changes, 0, self.state.chain.prior.span * sizeof(int32_t))
        sample_documents(
            &self.state.chain, lanes, self.n_lanes, self.parts[r, part], self.parts[r, part + 1],
            substream(self.seed, sweep), &outbox,
        )
        atomic_add(&self.log_likelihoods[sweep], outbox.log_likelihood)

    cdef void commit(self, Py_ssize_t number, Py_ssize_t owner) noexcept nogil:
        cdef Py_ssize_t part, k, r = number % self.parts.shape[0]
        cdef const Chain* chain = &self.state.chain
        cdef const int32_t* changes
        for part in range(self.n_parts):
            apply_moves(chain, self.list_of(r, part, owner), (<Move**>self.ends.row(part))[owner])
            if owner == 0:
                changes = <int32_t*>self.total_changes.row(part)
                for k from 0 <= k < chain.prior.span by WIDTH:
                    store_int(chain.totals + k, load_int(chain.totals + k) + load_int(changes + k))
