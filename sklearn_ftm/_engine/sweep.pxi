# A sweep is a series of rounds. In a round's first phase each of its documents is resampled
# against the word-topic counts as the round found them, plus the document's own changes. The
# second phase applies everyone's moves. No document sees another of its round, so threads and
# lanes may share them out in any way with the same result. Rounds of one document are the exact
# collapsed Gibbs sampler.

cdef void sample_documents(const Task* task, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    cdef const Chain* chain = task.chain
    cdef Py_ssize_t size, span = chain.prior.span, group = 16 // WIDTH
    cdef bint wide = chain.counts.wide, seeded = chain.pseudo_counts != NULL
    while first < last:
        size = last - first
        if size > task.n_lanes:  # the last two bundles share what is left
            size = min(task.n_lanes, (size + 1) // 2)
        # Each layout's constants compile to their own copy of the kernel.
        if chain.rows.entries != NULL:
            sample_bundle(task, Layout(span, 4, 0, 0, 1), first, size)
        elif span > 128 and (wide or seeded):
            sample_bundle(task, Layout(span, 4, wide, seeded, 0), first, size)
        elif span > 128:
            sample_bundle(task, Layout(span, 4, 0, 0, 0), first, size)
        elif seeded:
            sample_bundle(task, Layout(span, group, wide, 1, 0), first, size)
        elif wide:
            sample_bundle(task, Layout(span, group, 1, 0, 0), first, size)
        else:
            sample_bundle(task, Layout(span, group, 0, 0, 0), first, size)
        first += size


cdef void sample_part(Task task, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Sample a range's long documents, and then its short ones."""
    cdef Py_ssize_t j, middle = first_short(task.chain, first, last)
    cdef Masses clear
    sample_documents(&task, first, middle)
    for j in range(min(task.n_lanes, last - middle)):
        clear = clear_lane(task.chain, lane_in(task.memory, task.chain.prior.span, j))
    task.clear = &clear
    sample_documents(&task, middle, last)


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
    """A queue of rounds, which up to one thread per part may work on through `run`.

    `parts[r]` cuts round r's documents into one range per thread. Rounds are numbered on
    through the sweeps, from `first` up to `last`. `log_likelihoods` gains, for each sweep, the
    tokens' log probabilities given all other tokens.
    """

    cdef State state
    cdef const int64_t[:, ::1] parts
    cdef Py_ssize_t n_parts, first, capacity, n_lanes
    cdef uint64_t seed
    cdef int64_t[::1] log_likelihoods
    cdef Phases phases
    cdef uint64_t[::1] moves
    cdef Scratch ends, total_changes

    def __init__(self, State state, parts, first, last, seed, log_likelihoods):
        cdef Py_ssize_t r
        self.state, self.parts, self.first, self.seed = state, parts, first, seed
        self.n_parts = self.parts.shape[1] - 1
        self.phases = Phases(2 * (last - first), self.n_parts)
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
        self.n_lanes = 32 if span <= 64 else 16 if span <= 128 else 8 if span <= 2048 else 4

    def run(self):
        cdef Py_ssize_t lane_size = size_of_lane(self.state.chain.prior.span)
        cdef Scratch scratch = Scratch(1, MAX_LANES * WIDTH + self.n_lanes * lane_size)
        cdef Gate* gate = self.phases.join()
        cdef int64_t task, phase
        with nogil:
            while (task := self.phases.claim(gate)) >= 0:
                phase = task // self.n_parts
                if phase % 2 == 0:
                    self.sample(scratch.start, self.first + phase // 2, task % self.n_parts)
                else:
                    self.commit(self.first + phase // 2, task % self.n_parts)
                self.phases.finish()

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
        cdef uint64_t seed = substream(self.seed, sweep)
        cdef Task task = Task(&self.state.chain, lanes, self.n_lanes, seed, &outbox, NULL)
        sample_part(task, self.parts[r, part], self.parts[r, part + 1])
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
