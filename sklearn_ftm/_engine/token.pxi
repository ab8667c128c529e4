# The stages of one token's draw: lift it, weigh the topics, and only if it leaves its own topic,
# search the others and move it. Most tokens stay, and so change nothing.
#
# Weights are summed down the columns of a stack of vectors, then across the columns, so that the
# search picks a column and descends it without a branch.

cdef struct Layout:
    # What the kernel is specialised on.
    Py_ssize_t span
    Py_ssize_t group  # vectors per running sum
    bint wide
    bint seeded  # whether there are pseudo-counts
    bint mixed  # whether some words have sparse rows


cdef struct Token:
    Py_ssize_t start  # of its document
    void* row
    char* next_row
    const float* pseudo_counts
    const float* next_pseudo_counts
    double factor_total  # kept only if some rows are sparse
    uint32_t word, next_word, old
    int32_t n_entries  # of a sparse row, or -1
    int32_t n_weighed, n_before  # entries so far, and those of them before the old topic's
    bint is_weighed  # as a repeat is, after a token that stayed in the same topic
    float eta
    float factor  # the old topic's, for which the lane holds zero


cdef inline size_t choose(bint condition, size_t a, size_t b) noexcept nogil:
    """A conditional with no branch to mispredict."""
    return b ^ (a ^ b) & -<size_t>condition


cdef inline bint is_zero(float value) noexcept nogil:
    return (<int32_t*>&value)[0] == 0


cdef inline bint is_below(const float* a, const float* b) noexcept nogil:
    # Non-negative floats are ordered as their bits are, and integers compare sooner.
    return (<uint32_t*>a)[0] < (<uint32_t*>b)[0]


cdef inline void look_ahead(
    const Chain* chain, Layout layout, Token* token, Py_ssize_t position
) noexcept nogil:
    cdef Py_ssize_t word = get(chain.words, position)
    cdef void* row = row_of(Integers(chain.counts.data, layout.wide), word * chain.stride).data
    if layout.mixed:
        prefetch(chain.rows.extents + get(chain.words, position + 1))
        row = <void*>choose(
            chain.rows.extents[word].length < 0, <size_t>row, <size_t>entries_of(&chain.rows, word)
        )
        prefetch(row)
        prefetch(<char*>row + 64)
    if layout.seeded:
        token.next_pseudo_counts = chain.pseudo_counts + word * chain.stride
    prefetch(chain.eta + word)
    token.next_word, token.next_row = word, <char*>row


cdef inline float word_weight(
    Layout layout, const Token* token, Py_ssize_t k, int removed
) noexcept nogil:
    cdef float weight = <int>(get(Integers(token.row, layout.wide), k) - removed) + token.eta
    return weight + token.pseudo_counts[k] if layout.seeded else weight


cdef inline void lift(
    const Chain* chain, Layout layout, float* lane, Token* token, Py_ssize_t position
) noexcept nogil:
    """Go on to the token at this position, and hide its topic from the sums."""
    cdef Py_ssize_t old = chain.topics[position], word = token.next_word
    cdef float* factor = lane + FACTOR * layout.span
    # A repeat of a word keeps the row, which may be a copy with the document's own changes.
    cdef bint repeated = word == token.word
    token.row = <void*>choose(repeated, <size_t>token.row, <size_t>token.next_row)
    if layout.mixed:
        token.n_entries = choose(repeated, token.n_entries, chain.rows.extents[word].length)
        token.is_weighed = token.is_weighed & repeated & (old == token.old)
    if layout.seeded:
        token.pseudo_counts = token.next_pseudo_counts
    factor[token.old] = token.factor
    token.word, token.old, token.eta, token.factor = word, old, chain.eta[word], factor[old]
    factor[old] = 0
    look_ahead(chain, layout, token, position + 1)


cdef inline float weigh(
    Layout layout, float* lane, const Token* token, float* columns
) noexcept nogil:
    """Store the running and the whole sums of the other topics' weights. Return the token's own."""
    cdef Py_ssize_t k, g, byte, size = 2 << layout.wide, step = layout.group * WIDTH
    cdef Integers row = Integers(token.row, layout.wide)
    cdef const float* pseudo_counts = token.pseudo_counts
    cdef const float* next_pseudo_counts = token.next_pseudo_counts
    cdef const char* next_row = token.next_row
    cdef vfloat weight, weights, running = splat(0), eta = splat(token.eta)
    cdef float own = word_weight(layout, token, token.old, 1)
    own *= lane[REDUCED * layout.span + token.old]
    cdef float* sums = lane + SUMS * layout.span
    if not layout.mixed:  # a row need not start on a cache line
        prefetch(next_row + layout.span * size - 1)
    for k from 0 <= k < layout.span by step:
        for byte from 0 <= byte < step * size by 64:
            prefetch(next_row + k * size + byte)
        for g from 0 <= g < step * layout.seeded by 16:
            prefetch(next_pseudo_counts + k + g)
        for g from 0 <= g < step by WIDTH:
            weight = load_counts(row, k + g) + eta
            if layout.seeded:
                weight = weight + load(pseudo_counts + k + g)
            weight = weight * load(lane + FACTOR * layout.span + k + g)
            weights = weights + weight if g else weight
        running = running + weights
        store(sums, running)
        sums += WIDTH
    store(columns, running)
    return own


cdef inline bint weigh_entries(
    Py_ssize_t span, float* lane, Token* token, float* columns, bint first
) noexcept nogil:
    """Add one more vector of a sparse row to the sums, and return whether any are left."""
    cdef Py_ssize_t j = 0 if first else token.n_weighed
    cdef vint entries = load_int(<int32_t*>token.row + j)
    cdef vfloat running = entry_weights(entries, lane + FACTOR * span)
    cdef int n_before = count_less_int(entries, <int>token.old << COUNT_BITS)
    if not first:
        running, n_before = running + load(columns), n_before + token.n_before
    store(lane + SUMS * span + j, running)
    store(columns, running)
    token.n_weighed, token.n_before = j + WIDTH, n_before
    return j + WIDTH < token.n_entries


cdef inline float own_entry_weight(
    Py_ssize_t span, const float* lane, const Token* token
) noexcept nogil:
    cdef int count = (<int32_t*>token.row)[token.n_before] & COUNT_MASK
    return (count - 1 + token.eta) * lane[REDUCED * span + token.old]


cdef inline float smoothing_weight(const Token* token) noexcept nogil:
    """Eta's part of the other topics' weights, which a sparse row leaves out."""
    return token.eta * max(<float>(token.factor_total - token.factor), 0)


cdef inline Py_ssize_t choose_column(float* prefixes, vfloat columns, float* target) noexcept nogil:
    """The column in which the weights reach the target, which becomes what is left of it."""
    columns = prefix_sum(columns)
    store(prefixes, columns)
    cdef Py_ssize_t column = count_less(columns, splat(target[0])) & (WIDTH - 1)
    target[0] -= prefixes[column - 1]
    return column


cdef inline Py_ssize_t descend(
    const float* sums, Py_ssize_t n_vectors, Py_ssize_t k, float target
) noexcept nogil:
    """The entry of column k's running sums that reaches the target."""
    cdef Py_ssize_t step, passed = 0
    while n_vectors > 8:
        step = (n_vectors >> 1) * WIDTH
        k += step & -<Py_ssize_t>is_below(sums + k + step - WIDTH, &target)
        n_vectors -= n_vectors >> 1
    for step in range(n_vectors - 1):  # these comparisons need not wait for each other
        passed += is_below(sums + k + step * WIDTH, &target)
    return k + passed * WIDTH


cdef inline Py_ssize_t search(
    Layout layout, float* lane, const Token* token, vfloat columns, float target, bint by_word
) noexcept nogil:
    """The topic at which the weights, or else the factors alone, reach the target."""
    cdef const float* sums = lane + SUMS * layout.span
    cdef Py_ssize_t column = choose_column(prefixes_of(lane, layout.span), columns, &target)
    cdef Py_ssize_t g, passed = 0
    cdef Py_ssize_t k = descend(sums, layout.span // (layout.group * WIDTH), column, target)
    cdef float weight
    target -= sums[k - WIDTH]
    k = (k - column) * layout.group + column
    for g from 0 <= g < (layout.group - 1) * WIDTH by WIDTH:
        weight = word_weight(layout, token, k + g, 0) if by_word else 1
        target -= weight * lane[FACTOR * layout.span + k + g]
        passed += target > 0
    return k + passed * WIDTH


cdef inline Py_ssize_t search_sparse(
    Layout layout, float* lane, const Token* token, vfloat columns, float target
) noexcept nogil:
    cdef const float* factor = lane + FACTOR * layout.span
    cdef float* sums = lane + SUMS * layout.span
    cdef float smoothing = smoothing_weight(token)
    cdef Py_ssize_t j, k, column
    if target > smoothing:
        target -= smoothing
        j = choose_column(prefixes_of(lane, layout.span), columns, &target)
        if token.n_weighed > 4 * WIDTH:
            j = descend(sums, token.n_weighed // WIDTH, j, target)
        else:  # a loop of varying length would be mispredicted
            column = j
            for k from 0 <= k < 3 * WIDTH by WIDTH:
                j += WIDTH * (is_below(sums + column + k, &target) & (k + WIDTH < token.n_weighed))
        return (<int32_t*>token.row)[j] >> COUNT_BITS if j < token.n_entries else token.old
    columns = splat(0)
    for j from 0 <= j < layout.span by 4 * WIDTH:
        columns = columns + (
            (load(factor + j) + load(factor + j + WIDTH))
            + (load(factor + j + 2 * WIDTH) + load(factor + j + 3 * WIDTH))
        )
        store(sums + j // 4, columns)
    return search(layout, lane, token, columns, target / token.eta, False)


cdef inline bint move_token(
    Layout layout, float* lane, Token* token, Py_ssize_t new
) noexcept nogil:
    """Count the token in its new topic, if it may go there."""
    cdef Py_ssize_t span = layout.span, old = token.old
    cdef float left = lane[REDUCED * span + old], before = lane[FACTOR * span + new]
    # No token leaves a frozen topic, and rounding sends none into one.
    if unlikely(is_zero(left) or is_zero(before)):
        return False
    cdef float count = lane[COUNTS * span + new] + 1
    cdef float after = (count + shapes_of(lane, span)[1][new]) / (count + lane[OTHERS * span + new])
    lane[COUNTS * span + new], lane[FACTOR * span + new] = count, after
    lane[REDUCED * span + new] = before
    count = lane[COUNTS * span + old] - 1
    lane[COUNTS * span + old] = count
    lane[REDUCED * span + old] = factor_at(lane, span, old, count - 1)
    if layout.mixed:
        token.factor_total += (<double>after - before) + (<double>left - token.factor)
    token.factor = left
    return True


cdef inline void move_in_copy(
    const Chain* chain, Layout layout, float* lane, Token* token, Py_ssize_t new
) noexcept nogil:
    """Give the word's next token a copy of its row that holds this move."""
    cdef int32_t* copy = <int32_t*>lane + ROW * layout.span
    cdef bint sparse = layout.mixed and token.n_entries >= 0
    cdef Py_ssize_t j, size = 4 * token.n_entries if sparse else layout.span << 1 + layout.wide
    for j from 0 <= j < size by 32:
        copy_32_bytes(<char*>copy + j, <char*>token.row + j)
    token.row = copy
    if sparse:
        for j in range(16):
            copy[token.n_entries + j] = chain.rows.blank
        move_entry(copy, &token.n_entries, token.old, new)
    else:
        add(Integers(copy, layout.wide), token.old, -1)
        add(Integers(copy, layout.wide), new, 1)
