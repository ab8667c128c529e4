# With many topics, a word occurs in few of them. Its weights then split in two,
#
#     factor_k * n_kw  +  factor_k * eta_w,
#
# where the first needs only the word's own topics, and the second's sum is kept up to date.
# A word that is in many topics keeps its dense row, since a gather costs several plain loads.

# Up to here, reading every count is quicker. Sparse rows need whole groups of 64 topics.
MAX_DENSE_TOPICS = max(28 * WIDTH, 128)


cdef enum:
    COUNT_BITS = 16  # an entry is topic << COUNT_BITS | count
    COUNT_MASK = 0xffff


cdef struct Extent:
    uint32_t line  # the row starts at entry 16 * line
    int32_t length  # -1 for a word that stays dense


cdef struct Rows:
    # Each word's entries are sorted, so they do not depend on the order of its moves. The rest
    # of its room holds `blank`: a count of 0 for the topic after the last.
    int32_t* entries
    Extent* extents
    int32_t blank


cdef class SparseRows:
    """The non-zero entries of a chain's 16-bit counts."""

    cdef Rows rows
    cdef uint16_t[:, ::1] counts
    cdef Scratch entries, extents

    def __init__(self, uint16_t[:, ::1] counts, Py_ssize_t span):
        cdef Py_ssize_t w, k, j, n_lines = 0, n_words = counts.shape[0]
        cdef uint16_t n_tokens, n_topics
        cdef const uint16_t* dense
        cdef int32_t* row
        self.counts, self.extents = counts, Scratch(1, 2 * n_words + 2)
        cdef Extent* extents = <Extent*>self.extents.start
        with nogil:
            for w in range(n_words):
                dense, n_tokens, n_topics = &counts[w, 0], 0, 0
                for k in range(span):
                    n_tokens += dense[k]
                    n_topics += dense[k] != 0
                if n_topics > span // 8:
                    extents[w].length = -1
                else:
                    n_lines += min(n_tokens, span) // 16 + 1
                extents[w + 1].line = n_lines
        self.entries = Scratch(1, 16 * n_lines + 16)
        self.rows = Rows(<int32_t*>self.entries.start, extents, span << COUNT_BITS)
        with nogil:
            for w in range(n_words):
                if is_dense(&self.rows, w):
                    continue
                dense, row, j = &counts[w, 0], entries_of(&self.rows, w), 0
                for k from 0 <= k < span by 16:
                    if any_of_16(dense + k):
                        j = append_nonzero(row, j, dense, k)
                extents[w].length = j
                for k in range(j, 16 * (extents[w + 1].line - extents[w].line)):
                    row[k] = self.rows.blank

    def zeros(self):
        """An array with one value per entry."""
        return np.zeros(self.entries.stride, np.float32)

    def add_to(self, const float[::1] values, float[:, ::1] out):
        """Add one value per entry to an array that is shaped like the counts."""
        cdef Py_ssize_t w, j
        cdef const int32_t* row
        with nogil:
            for w in range(out.shape[0]):
                row = entries_of(&self.rows, w)
                for j in range(self.rows.extents[w].length):
                    out[w, row[j] >> COUNT_BITS] += values[row - self.rows.entries + j]

    def write_back(self):
        """Make the dense counts equal to the entries."""
        cdef Py_ssize_t w, j
        cdef const int32_t* row
        with nogil:
            for w in range(self.counts.shape[0]):
                if is_dense(&self.rows, w):
                    continue
                row = entries_of(&self.rows, w)
                memset(&self.counts[w, 0], 0, self.counts.shape[1] * sizeof(uint16_t))
                for j in range(self.rows.extents[w].length):
                    self.counts[w, row[j] >> COUNT_BITS] = row[j] & COUNT_MASK


cdef inline bint any_of_16(const uint16_t* counts) noexcept nogil:
    cdef const uint64_t* fours = <uint64_t*>counts
    return fours[0] | fours[1] | fours[2] | fours[3] != 0


cdef inline Py_ssize_t append_nonzero(
    int32_t* row, Py_ssize_t length, const uint16_t* dense, Py_ssize_t first
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(first, first + 16):
        row[length] = k << COUNT_BITS | dense[k]
        length += dense[k] != 0
    return length


cdef inline bint is_dense(const Rows* rows, Py_ssize_t word) noexcept nogil:
    return rows.entries == NULL or rows.extents[word].length < 0


cdef inline int32_t* entries_of(const Rows* rows, Py_ssize_t word) noexcept nogil:
    return rows.entries + 16 * <Py_ssize_t>rows.extents[word].line


cdef inline int32_t* place_of(int32_t* row, int32_t key) noexcept nogil:
    while row[WIDTH - 1] < key:
        row += WIDTH
    return row + count_less_int(load_int(row), key)


cdef inline void move_entry(int32_t* row, int32_t* length, int old, int new) noexcept nogil:
    cdef int32_t* end = row + length[0]
    cdef int32_t* source = place_of(row, old << COUNT_BITS)
    cdef int32_t* target = place_of(row, new << COUNT_BITS)
    source[0] -= 1
    if target[0] >> COUNT_BITS != new:
        if source[0] & COUNT_MASK:
            memmove(target + 1, target, (end - target) * sizeof(int32_t))
            length[0] += 1
        elif source < target:
            target -= 1
            memmove(source, source + 1, (target - source) * sizeof(int32_t))
        else:
            memmove(target + 1, target, (source - target) * sizeof(int32_t))
        target[0] = new << COUNT_BITS | 1
    else:
        target[0] += 1
        if not source[0] & COUNT_MASK:
            memmove(source, source + 1, (end - source) * sizeof(int32_t))
            length[0] -= 1


cdef inline vfloat entry_weights(vint entries, const float* factor) noexcept nogil:
    return to_float(entries & COUNT_MASK) * gather(factor, entries >> COUNT_BITS)
