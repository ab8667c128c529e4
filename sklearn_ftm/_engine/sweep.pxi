# The token kernel.
#
# A sweep is a series of rounds. In a round's first phase each of its documents is resampled
# against the word-topic counts as the round found them, plus the document's own changes. The
# second phase applies everyone's moves. No document sees another of its round, so threads and
# lanes may share them out in any way with the same result. Rounds of one document are the exact
# collapsed Gibbs sampler.

cdef enum:
    MAX_LANES = 16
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


cdef inline void post(const Move* move, const Move* last, Outbox* outbox) noexcept nogil:
    cdef Move** end
    while move < last:
        end = outbox.ends + owner_of(move.word, outbox.n_owners)
        end[0][0] = move[0]
        end[0] += 1
        move += 1


cdef inline void add_document_totals(
    Outbox* outbox, const float* lane, Py_ssize_t span, float sign
) noexcept nogil:
    cdef int32_t* changes = outbox.total_changes
    cdef vfloat counts
    cdef Py_ssize_t k
    for k from 0 <= k < span by WIDTH:
        counts = load(lane + COUNTS * span + k)
        store_int(changes + k, load_int(changes + k) + to_int(counts * splat(sign)))


cdef inline void sample_bundle(
    const Chain* shared, Layout layout, float* lanes, Py_ssize_t first, Py_ssize_t n_lanes,
    uint64_t seed, Outbox* outbox,
) noexcept nogil:
    """Resample consecutive documents, longest first, a token of each in turn.

    One draw is a long chain of dependent instructions. Taking several documents through each
    short stage together keeps the processor busy meanwhile.
    """
    cdef Chain chain = shared[0]
    cdef Py_ssize_t span = layout.span, lane_size = size_of_lane(span)
    cdef Py_ssize_t n_sums = span // (layout.group * WIDTH)
    cdef Token[MAX_LANES] tokens
    cdef uint32_t[MAX_LANES] low, high
    cdef float[MAX_LANES] draws, masses, normalisers
    cdef int32_t[MAX_LANES] logs
    cdef Py_ssize_t j, k, word, old, new, n_active = n_lanes, n_owners = outbox.n_owners
    cdef int64_t log_likelihood = 0
    cdef uint64_t key
    cdef vfloat factors
    cdef uint32_t i = 0
    cdef Layout sparse = Layout(span, 0, 0, 0, 1)
    cdef float* lane
    cdef float* prefixes
    cdef Token* token
    cdef Move[MAX_LANES] moves
    cdef Move* moved = &moves[0] if n_owners > 1 else outbox.ends[0]
    for j in range(MAX_LANES):
        masses[j] = normalisers[j] = 1
        low[j] = high[j] = 0
    for j in range(n_lanes):
        lane = lanes + j * lane_size
        normalisers[j] = max(open_document(shared, lane, first + j) - 1, 1e-6)
        add_document_totals(outbox, lane, span, -1)
        prefetch(row_of(chain.words, chain.offsets[first + j]).data)
        key = substream(seed, first + j)
        low[j], high[j] = key, key >> 32
        tokens[j].position, tokens[j].word = chain.offsets[first + j], -1
        if layout.mixed:
            factors = splat(0)
            for k from 0 <= k < span by WIDTH:
                factors = factors + load(lane + FACTOR * span + k)
            tokens[j].factor_total, tokens[j].n_entries = total(factors), 0
    while n_active:
        for j in range(n_active if i % 16 == 0 else 0):  # too many streams for the hardware
            prefetch(row_of(chain.words, tokens[j].position + 32).data)
            prefetch(chain.topics + tokens[j].position + 32)
        for j from 0 <= j < n_active by WIDTH:
            store(draws + j, uniforms(low + j, high + j, i))
        for j in range(n_active):
            lane, token = lanes + j * lane_size, tokens + j
            if layout.mixed:
                token.sparse = chain.rows.extents[get(chain.words, token.position)].length >= 0
            if layout.mixed and token.sparse:
                remove(&chain, sparse, lane, token)
            else:
                remove(&chain, layout, lane, token)
        for j in range(n_active):
            lane, token = lanes + j * lane_size, tokens + j
            word = get(chain.words, token.position + 1)
            prefetch(chain.eta + word)
            if layout.mixed:
                prefetch(chain.rows.extents + get(chain.words, token.position + 2))
            if layout.mixed and token.sparse:
                accumulate_sparse(span, lane, token, <char*>shared_row(&chain, sparse, word))
            else:
                accumulate(layout, lane, token, <char*>shared_row(&chain, layout, word))
        for j in range(n_active):
            prefixes = prefixes_of(lanes + j * lane_size, span)
            store(prefixes, prefix_sum(load(prefixes)))
        for j in range(n_active):
            lane, token = lanes + j * lane_size, tokens + j
            prefixes = prefixes_of(lane, span)
            masses[j] = prefixes[WIDTH - 1]
            if layout.mixed and token.sparse:
                masses[j] += token.eta * max(<float>token.factor_total, 0)
                token.target = draws[j] * masses[j]
                token.new = search_sparse(span, lane, token)
            else:
                token.target = draws[j] * masses[j]
                k = choose_column(prefixes, token)
                token.new = descend(lane + SUMS * span, n_sums, k, token.target)
        for j in range(n_active if layout.group > 1 else 0):
            if not (layout.mixed and tokens[j].sparse):
                tokens[j].new = search_group(layout, lanes + j * lane_size, tokens + j)
        for j in range(n_active):
            lane, token = lanes + j * lane_size, tokens + j
            word, old, k = token.word, token.old, token.position
            if layout.mixed and token.sparse:
                new = place(sparse, lane, token)
            else:
                new = place(layout, lane, token)
            chain.topics[k], token.position = new, k + 1
            moved[0] = Move(word, old, new)
            moved += old != new
        if n_owners > 1:  # one owner's moves are written in place
            post(moves, moved, outbox)
            moved = moves
        for j from 0 <= j < n_active by WIDTH:
            store_int(
                logs + j, to_int(vlog(load(masses + j) / load(normalisers + j)) * splat(LOG_SCALE))
            )
        for j in range(n_active):
            log_likelihood += logs[j]
        i += 1
        while n_active and tokens[n_active - 1].position == chain.offsets[first + n_active]:
            n_active -= 1
            add_document_totals(outbox, lanes + n_active * lane_size, span, 1)
    outbox.log_likelihood += log_likelihood
    if n_owners == 1:
        outbox.ends[0] = moved


cdef void sample_documents(
    const Chain* chain, float* lanes, Py_ssize_t n_lanes, Py_ssize_t first, Py_ssize_t last,
    uint64_t seed, Outbox* outbox,
) noexcept nogil:
    cdef Py_ssize_t size, span = chain.prior.span, group = 16 // WIDTH
    cdef bint wide = chain.counts.wide, seeded = chain.pseudo_counts != NULL
    while first < last:
        size = min(n_lanes, last - first)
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
            move_entry(&rows, move.word, move.old, move.new)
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
        self.n_lanes = MAX_LANES if span <= 128 else 8 if span <= 512 else 4

    def run(self):
        cdef Scratch scratch = Scratch(1, self.n_lanes * size_of_lane(self.state.chain.prior.span))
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
