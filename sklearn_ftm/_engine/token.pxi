# The stages of one token's draw: remove it, accumulate the weights, search them, place it.
#
# Weights are summed down the columns of a stack of vectors, then across the columns, so that the
# search picks a column and descends it without a branch.

cdef struct Layout:
    # What the kernel is specialised on.
    Py_ssize_t span
    Py_ssize_t group  # vectors per running sum; 0 for sparse rows
    bint wide
    bint seeded  # whether there are pseudo-counts
    bint mixed  # whether some words have sparse rows


cdef struct Token:
    Py_ssize_t position, word, old, new
    void* row
    const float* pseudo_counts
    float eta
    float factor  # the old topic's, without this token
    float target
    bint sparse
    Py_ssize_t n_entries  # of a sparse row
    double factor_total  # kept only if some rows are sparse


cdef inline float* prefixes_of(float* lane, Py_ssize_t span) noexcept nogil:
    """Sums across the columns. A vector of zeros comes before them."""
    return lane + LANE_ROWS * span + WIDTH


cdef inline Py_ssize_t size_of_lane(Py_ssize_t span) noexcept nogil:
    # An odd number of cache lines spreads the lanes over the cache's sets.
    return (LANE_ROWS * span + 32) | 16


cdef inline size_t choose(bint condition, size_t a, size_t b) noexcept nogil:
    """A conditional with no branch to mispredict."""
    return b ^ (a ^ b) & -<size_t>condition


cdef inline bint is_zero(const float* value) noexcept nogil:
    return (<int32_t*>value)[0] == 0


cdef inline bint is_below(const float* a, const float* b) noexcept nogil:
    # Non-negative floats are ordered as their bits are, and integers compare sooner.
    return (<int32_t*>a)[0] < (<int32_t*>b)[0]


cdef inline void* shared_row(const Chain* chain, Layout layout, Py_ssize_t word) noexcept nogil:
    if layout.group == 0:
        return entries_of(&chain.rows, word)
    return row_of(Integers(chain.counts.data, layout.wide), word * chain.stride).data


cdef inline float word_weight(
    Layout layout, const Token* token, Py_ssize_t k, int removed
) noexcept nogil:
    cdef float weight = <int>(get(Integers(token.row, layout.wide), k) - removed) + token.eta
    return weight + token.pseudo_counts[k] if layout.seeded else weight


cdef inline void set_factor(
    Layout layout, float* lane, Token* token, Py_ssize_t k, float factor
) noexcept nogil:
    if layout.mixed:
        token.factor_total += <double>factor - lane[FACTOR * layout.span + k]
    lane[FACTOR * layout.span + k] = factor


cdef inline void remove(
    const Chain* chain, Layout layout, float* lane, Token* token
) noexcept nogil:
    cdef Py_ssize_t span = layout.span, old = chain.topics[token.position]
    cdef Py_ssize_t word = get(chain.words, token.position)
    cdef bint repeated = word == token.word
    cdef float factor, count = lane[COUNTS * span + old] - 1
    # A repeat of a word reads the lane's copy, which holds the document's own changes.
    token.row = <void*>choose(
        repeated, <size_t>(lane + ROW * span), <size_t>shared_row(chain, layout, word)
    )
    token.word, token.old, token.eta = word, old, chain.eta[word]
    if layout.seeded:
        token.pseudo_counts = chain.pseudo_counts + word * chain.stride
    lane[COUNTS * span + old] = count
    factor = token.factor = factor_at(lane + old, span, count)
    if layout.group:
        # The shared counts still hold this token, so its factor takes it out.
        factor *= word_weight(layout, token, old, 1) / word_weight(layout, token, old, 0)
    else:
        token.n_entries = choose(repeated, token.n_entries, chain.rows.extents[word].length)
    set_factor(layout, lane, token, old, factor)


cdef inline void accumulate(
    Layout layout, float* lane, const Token* token, const char* next_row
) noexcept nogil:
    """Store the running sums, and copy the word's counts in case the next token repeats it."""
    cdef Py_ssize_t k, g, byte, size = 2 << layout.wide, step = layout.group * WIDTH
    cdef Integers row = Integers(token.row, layout.wide)
    cdef const float* pseudo_counts = token.pseudo_counts
    cdef vfloat weight, weights, running = splat(0), eta = splat(token.eta)
    cdef float* sums = lane + SUMS * layout.span
    cdef char* copy = <char*>(lane + ROW * layout.span)
    prefetch(next_row + layout.span * size - 1)
    for k from 0 <= k < layout.span by step:
        for byte from 0 <= byte < step * size by 64:
            if step * size >= 64 or k % 32 == 0:
                prefetch(next_row + k * size + byte)
        for g from 0 <= g < step by WIDTH:
            weight = load_counts(row, k + g) + eta
            if layout.seeded:
                weight = weight + load(pseudo_counts + k + g)
            weight = weight * load(lane + FACTOR * layout.span + k + g)
            weights = weights + weight if g else weight
        running = running + weights if k else weights
        store(sums, running)
        sums += WIDTH
        for byte from 0 <= byte < step * size by 32:
            copy_32_bytes(copy + k * size + byte, <char*>row.data + k * size + byte)
    store(prefixes_of(lane, layout.span), running)


cdef inline void accumulate_sparse(
    Py_ssize_t span, float* lane, const Token* token, const char* next_row
) noexcept nogil:
    cdef Py_ssize_t j, n_entries = token.n_entries
    cdef const int32_t* row = <int32_t*>token.row
    cdef int old = token.old
    cdef vint entries
    cdef vfloat running = splat(0)
    for j in range(3):
        prefetch(next_row + 64 * j)
        store(lane + SUMS * span + j * WIDTH, splat(INFINITY))  # for search_sparse
    for j from 0 <= j < n_entries by WIDTH:
        entries = without_token(load_int(row + j), old)
        store_int(<int32_t*>lane + ROW * span + j, entries)
        running = running + entry_weights(entries, lane + FACTOR * span)
        store(lane + SUMS * span + j, running)
    store(prefixes_of(lane, span), running)


cdef inline Py_ssize_t choose_column(const float* prefixes, Token* token) noexcept nogil:
    """The column in which the weights reach the target, which becomes what is left of it."""
    cdef Py_ssize_t column = count_less(load(prefixes), splat(token.target)) & (WIDTH - 1)
    token.target -= prefixes[column - 1]
    return column


cdef inline Py_ssize_t descend(
    const float* sums, Py_ssize_t n_vectors, Py_ssize_t k, float target
) noexcept nogil:
    """The entry of column k's running sums that reaches the target."""
    cdef Py_ssize_t step
    while n_vectors > 1:
        step = (n_vectors >> 1) * WIDTH
        k += step & -<Py_ssize_t>is_below(sums + k + step - WIDTH, &target)
        n_vectors -= n_vectors >> 1
    return k


cdef inline Py_ssize_t search_group(
    Layout layout, const float* lane, const Token* token
) noexcept nogil:
    """The topic, within the group that `descend` found, at which the target is reached."""
    cdef Py_ssize_t g, k = token.new, column = k & (WIDTH - 1), passed = 0
    cdef float target = token.target - (k >= WIDTH) * lane[SUMS * layout.span + max(k - WIDTH, 0)]
    k = (k - column) * layout.group + column
    for g from 0 <= g < (layout.group - 1) * WIDTH by WIDTH:
        target -= word_weight(layout, token, k + g, 0) * lane[FACTOR * layout.span + k + g]
        passed += target > 0
    return k + passed * WIDTH


cdef inline Py_ssize_t search_sparse(Py_ssize_t span, float* lane, Token* token) noexcept nogil:
    """The entry of the lane's row that the target reaches. A new topic is given one."""
    cdef float* prefixes = prefixes_of(lane, span)
    cdef const float* sums = lane + SUMS * span
    cdef Py_ssize_t j
    if unlikely(is_below(prefixes + WIDTH - 1, &token.target)):
        token.target = (token.target - prefixes[WIDTH - 1]) / token.eta
        return entry_for(span, lane, token, search_factors(span, lane, token))
    j = choose_column(prefixes, token)
    if token.n_entries > 4 * WIDTH:
        return descend(sums, (token.n_entries + WIDTH - 1) // WIDTH, j, token.target)
    return j + WIDTH * (
        <int>is_below(sums + j, &token.target) + is_below(sums + j + WIDTH, &token.target)
        + is_below(sums + j + 2 * WIDTH, &token.target)
    )


cdef Py_ssize_t search_factors(Py_ssize_t span, float* lane, Token* token) noexcept nogil:
    cdef const float* factor = lane + FACTOR * span
    cdef float* sums = lane + SUMS * span
    cdef vfloat running = splat(0)
    cdef Py_ssize_t k, column
    for k from 0 <= k < span by 4 * WIDTH:
        running = running + (
            (load(factor + k) + load(factor + k + WIDTH))
            + (load(factor + k + 2 * WIDTH) + load(factor + k + 3 * WIDTH))
        )
        store(sums + k // 4, running)
    store(prefixes_of(lane, span), prefix_sum(running))
    column = choose_column(prefixes_of(lane, span), token)
    k = descend(sums, span // (4 * WIDTH), column, token.target)
    cdef float target = token.target - (sums[k - WIDTH] if k >= WIDTH else 0)
    k = (k - column) * 4 + column
    return k + WIDTH * (
        <int>(factor[k] < target) + (factor[k] + factor[k + WIDTH] < target)
        + (factor[k] + factor[k + WIDTH] + factor[k + 2 * WIDTH] < target)
    )


cdef Py_ssize_t entry_for(Py_ssize_t span, float* lane, Token* token, int topic) noexcept nogil:
    cdef int32_t* row = <int32_t*>lane + ROW * span
    cdef Py_ssize_t j, k, n = token.n_entries
    for j from 0 <= j < n by WIDTH:
        if count_less_int(equal_int(load_int(row + j) >> COUNT_BITS, topic), 0):
            for k in range(j, j + WIDTH):
                if row[k] >> COUNT_BITS == topic:
                    return k
    if n % WIDTH == 0:
        for k in range(n, n + WIDTH):
            row[k] = span << COUNT_BITS
    row[n] = topic << COUNT_BITS
    token.n_entries += 1
    return n


cdef inline Py_ssize_t place(Layout layout, float* lane, Token* token) noexcept nogil:
    """Count the token in the topic that the search found, and return that topic."""
    cdef Py_ssize_t span = layout.span, old = token.old, new = token.new, entry = token.new
    cdef int32_t* entries = <int32_t*>lane + ROW * span
    if layout.group == 0:
        if unlikely(entry >= token.n_entries):
            entry = entry_for(span, lane, token, old)
        new = entries[entry] >> COUNT_BITS
    # No token leaves a frozen topic, and rounding sends none into one.
    if unlikely(is_zero(&token.factor) or is_zero(lane + FACTOR * span + new)):
        new = old
        if layout.group == 0:
            entry = entry_for(span, lane, token, old)
    if layout.group:
        set_factor(layout, lane, token, old, token.factor)
        add(Integers(entries, layout.wide), old, -1)
        add(Integers(entries, layout.wide), new, 1)
    else:
        entries[entry] += 1
    cdef float count = lane[COUNTS * span + new] + 1
    lane[COUNTS * span + new] = count
    set_factor(
        layout, lane, token, new,
        (count + lane[PRESENT * span + new]) / (count + lane[OTHERS * span + new]),
    )
    return new
