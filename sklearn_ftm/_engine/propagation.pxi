# Deterministic inference for one new document; doc/mathematics.md derives it.
#
# A plain Dirichlet prior uses CVB0. With clusters or presence, each topic is off (shape `base`)
# or on (`base + boost`). Belief propagation then keeps one CVB0 solution per state, and weighs
# the two by their evidence. Every pass updates all words at once.

cdef enum:
    OFF, ON
    # Words go in batches, which share each topic's loads and stores.
    BATCH = 4
    CELLS_AHEAD = 512  # how early a table's entries are fetched from the outer caches


cdef struct Solution:
    # One topic state's solution. Tables are words x topics; the rest has one value per topic.
    float* shares  # a table
    float* weights  # a table of one batch: the words' weights if the topic is in this state
    float* shape
    float* means  # the shape plus the previous pass's counts
    float* trend
    float* counts
    float* squares
    # The product of all tokens' 1 - share is rest * exp(log_rest), as logarithms are slow.
    float* rest
    float* log_rest


cdef struct Document:
    Py_ssize_t n_words  # whole batches, filled up with words of no count or likelihood
    float length
    float* word_counts
    float* word_scales  # plain passes leave each word's shares to be multiplied by this
    float* likelihoods  # a table
    Py_ssize_t span
    Solution[2] states
    float* log_prior
    float* on  # the probability of ON
    float* off
    float* weights  # a table of one batch, averaged over the states; in the end, the proportions


cdef inline Py_ssize_t cell_of(Py_ssize_t i, Py_ssize_t k) noexcept nogil:
    """A batch's words take turns by the vector, so that a pass reads a table front to back."""
    return k * BATCH + i * WIDTH


cdef inline vfloat state_mean(const Solution* state, Py_ssize_t k) noexcept nogil:
    return load(state.shape + k) + load(state.counts + k)


cdef inline vfloat state_weight(
    const Solution* state, Py_ssize_t k, vfloat likelihood, vfloat share
) noexcept nogil:
    """A token's weight, from the topic's shape and expected count among the other tokens."""
    cdef vfloat mean = vmax(load(state.means + k) - share, load(state.shape + k))
    return likelihood * load(state.trend + k) * mean


cdef inline void start_pass(const Solution* state, Py_ssize_t span, float momentum) noexcept nogil:
    """Expect each topic to go on growing or shrinking, which saves about half of the passes."""
    cdef Py_ssize_t k
    cdef vfloat mean, before, growth
    for k from 0 <= k < span by WIDTH:
        mean, before = state_mean(state, k), load(state.means + k)
        growth = splat(2) * (mean - before) / (mean + before + splat(1e-30))
        store(state.trend + k, vmax(splat(1) + splat(momentum) * growth, splat(0.1)))
        store(state.means + k, mean)
        store(state.counts + k, splat(0))


cdef inline void add_counts(
    const Solution* state, Py_ssize_t k, const float* shares, const vfloat* scales
) noexcept nogil:
    cdef Py_ssize_t i
    cdef vfloat counts = load(state.counts + k)
    for i in range(BATCH):
        counts = counts + load(shares + cell_of(i, k)) * scales[i]
    store(state.counts + k, counts)


cdef void plain_pass(const Document* shared, float momentum) noexcept nogil:
    cdef Document document = shared[0]
    cdef Solution state = document.states[OFF]
    cdef Py_ssize_t first, i, k, span = document.span
    cdef vfloat[BATCH] weights, masses, scales, count_scales
    cdef float count, scale
    cdef float* shares = state.shares
    start_pass(&state, span, momentum)
    for i in range(BATCH):
        count_scales[i] = splat(0)
    for first from 0 <= first < document.n_words by BATCH:
        previous, shares = shares, state.shares + first * span
        likelihoods = document.likelihoods + first * span
        for i in range(BATCH):
            masses[i], scales[i] = splat(0), splat(document.word_scales[first + i])
        for k from 0 <= k < span by WIDTH:
            for i in range(BATCH):
                weights[i] = state_weight(
                    &state, k, load(likelihoods + cell_of(i, k)),
                    load(shares + cell_of(i, k)) * scales[i],
                )
            for i in range(BATCH):  # stores come last, or the topic's values would be reloaded
                store(shares + cell_of(i, k), weights[i])
                masses[i] = masses[i] + weights[i]
                prefetch(shares + cell_of(i, k) + CELLS_AHEAD)
                prefetch(likelihoods + cell_of(i, k) + CELLS_AHEAD)
            add_counts(&state, k, previous, count_scales)  # a batch late, when its sums are known
        for i in range(BATCH):
            count = document.word_counts[first + i]
            scale = 1 / (total(masses[i]) + (count + 1) * <float>1e-37)
            count_scales[i] = splat(scale * count)
            # Rounded up, so that no trace of a token's own share can outweigh a tiny shape.
            document.word_scales[first + i] = scale * <float>(1 + 1e-6)
    for k from 0 <= k < span by WIDTH:
        add_counts(&state, k, shares, count_scales)


cdef inline void update_state(
    const Document* document, Solution state, Py_ssize_t first, const vfloat* masses, float step
) noexcept nogil:
    """Update a batch of words, whose topics' weights and their sums are known."""
    cdef Py_ssize_t i, k, span = document.span
    cdef float* shares = state.shares + first * span
    cdef vfloat own, others, share, count, counts, squares, rest
    for k from 0 <= k < span by WIDTH:
        counts, squares = load(state.counts + k), load(state.squares + k)
        rest = load(state.rest + k)
        for i in range(BATCH):
            own = load(state.weights + cell_of(i, k))
            others = masses[i] - load(document.weights + cell_of(i, k))
            share = own / (own * splat(1 + 1e-6) + others)  # always below 1
            share = load(shares + cell_of(i, k)) * splat(1 - step) + share * splat(step)
            store(shares + cell_of(i, k), share)
            count = share * splat(document.word_counts[first + i])
            counts, squares, rest = counts + count, squares + count * share, rest - rest * share
        if unlikely(count_less(rest, splat(1e-10))):  # another batch might underflow
            store(state.log_rest + k, load(state.log_rest + k) + vlog(rest))
            rest = splat(1)
        store(state.counts + k, counts)
        store(state.squares + k, squares)
        store(state.rest + k, rest)
    for i in range(BATCH):
        if document.word_counts[first + i] > 1:
            count = splat(document.word_counts[first + i] - 1)
            for k from 0 <= k < span by WIDTH:
                rest = splat(1) - load(shares + cell_of(i, k))
                store(state.log_rest + k, load(state.log_rest + k) + count * vlog(rest))


cdef inline void two_state_pass(
    const Document* shared, bint has_base, float step, float momentum
) noexcept nogil:
    cdef Document document = shared[0]
    cdef Solution off = document.states[OFF], on = document.states[ON]
    cdef Py_ssize_t first, i, k, cell, span = document.span
    cdef vfloat likelihood, share, chance_on, chance_off, own, weight
    cdef vfloat[BATCH] masses
    start_pass(&on, span, momentum)
    if has_base:
        start_pass(&off, span, momentum)
    for first from 0 <= first < document.n_words by BATCH:
        for i in range(BATCH):
            masses[i] = splat(0)
        for k from 0 <= k < span by WIDTH:
            for i in range(BATCH):
                cell = first * span + cell_of(i, k)
                likelihood, share = load(document.likelihoods + cell), load(on.shares + cell)
                chance_on, chance_off = load(document.on + k), load(document.off + k)
                # Dividing out a token's own evidence keeps it from voting for itself.
                chance_on = chance_on - chance_on * share
                own = state_weight(&on, k, likelihood, share)
                store(on.weights + cell_of(i, k), own)
                weight = chance_on * own
                if has_base:
                    share = load(off.shares + cell)
                    chance_off = chance_off - chance_off * share
                    own = state_weight(&off, k, likelihood, share)
                    store(off.weights + cell_of(i, k), own)
                    weight = weight + chance_off * own
                weight = weight / (chance_on + chance_off)
                store(document.weights + cell_of(i, k), weight)
                masses[i] = masses[i] + weight
        for i in range(BATCH):  # rounded up, so that the other topics always have some weight
            masses[i] = splat(total(masses[i]) * <float>(1 + 1e-6) + <float>1e-35)
        update_state(&document, on, first, masses, step)
        if has_base:
            update_state(&document, off, first, masses, step)


cdef inline vfloat take_log_evidence(const Solution* state, Py_ssize_t k) noexcept nogil:
    """ln of the words' probability with the topic in this state, over that without the topic."""
    cdef vfloat counts = vmax(load(state.counts + k), splat(1e-20))
    cdef vfloat ratio = counts - load(state.squares + k) / counts
    ratio = vmax(ratio / vmax(load(state.shape + k), splat(1e-12)), splat(1e-12))
    cdef vfloat log_rest = load(state.log_rest + k) + vlog(load(state.rest + k))
    store(state.squares + k, splat(0))
    store(state.rest + k, splat(1))
    store(state.log_rest + k, splat(0))
    return counts * (vlog1p(ratio) / ratio - splat(1)) - log_rest


cdef void weigh_presence(const Prior* prior, const Document* document) noexcept nogil:
    cdef Py_ssize_t k
    cdef vfloat log_odds, boost, others, mass = splat(dot(document.on, prior.boost, prior.span))
    for k from 0 <= k < document.span by WIDTH:
        boost = load(prior.boost + k)
        log_odds = load(prior.log_odds + k) + take_log_evidence(&document.states[ON], k)
        if prior.rate and document.length:
            log_odds = log_odds - boost * splat(prior.rate)
        elif document.length:
            others = vmax(mass - load(document.on + k) * boost, splat(1e-6))
            log_odds = log_odds + log_rising(others, boost)
            log_odds = log_odds - log_rising(others + splat(document.length), boost)
        store(document.on + k, sigmoid(log_odds))
        store(document.off + k, sigmoid(-log_odds))


cdef void weigh_clusters(const Prior* prior, const Document* document, bint plain) noexcept nogil:
    """With `plain`, the OFF solution stands for both states, and takes their mean shape."""
    cdef const Solution* off = &document.states[OFF]
    cdef Py_ssize_t k
    cdef vfloat evidence, base, boost
    for k from 0 <= k < prior.span by WIDTH:
        if plain:
            base, boost = load(prior.base + k), load(prior.boost + k)
            evidence = log_rising(base + load(off.counts + k), boost) - log_rising(base, boost)
        else:
            evidence = take_log_evidence(&document.states[ON], k) - take_log_evidence(off, k)
        store(document.on + k, load(document.log_prior + k) + evidence)
    softmax(prior, document.on)
    for k from 0 <= k < prior.span by WIDTH:
        store(document.off + k, vmax(splat(1) - load(document.on + k), splat(1e-7)))
        if plain:
            boost = load(document.on + k) * load(prior.boost + k)
            store(off.shape + k, load(prior.base + k) + boost)


cdef void set_proportions(const Prior* prior, const Document* document, bint plain) noexcept nogil:
    """Leave the solved document's topic proportions, unnormalised, in `weights`.

    A topic's share is of a total that depends on its state, so each state has its own divisor.
    """
    cdef const Solution* off = &document.states[OFF]
    cdef const Solution* on = &document.states[ON]
    cdef float* weights = document.weights
    cdef vfloat weight, mass = splat(0), length = splat(prior.base_total + document.length)
    cdef Py_ssize_t k
    for k from 0 <= k < prior.span by WIDTH:
        if plain:
            weight = state_mean(off, k)
        elif prior.kind == CLUSTER:
            weight = load(document.on + k) / (length + load(prior.boost + k))
        else:
            weight = load(document.on + k) * state_mean(on, k)
        store(weights + k, weight)
        mass = mass + weight
    mass = splat(total(mass))
    for k from 0 <= k < prior.span * (not plain) by WIDTH:
        weight = load(weights + k)
        if prior.kind == CLUSTER:
            weight = weight * state_mean(on, k) + vmax(mass - weight, splat(0)) * state_mean(off, k)
        elif document.n_words:
            weight = weight / (vmax(mass - weight, splat(0)) + state_mean(on, k))
        store(weights + k, weight)


cdef void solve(const Prior* prior, const Document* document, float largest_boost) noexcept nogil:
    cdef Py_ssize_t i, k, span = prior.span
    # Beside this many tokens, a cluster's boost hardly changes the counts that vote for it.
    cdef bint plain = prior.kind == PLAIN or (
        prior.kind == CLUSTER and document.length > 12 + 4 * largest_boost
    )
    # Run to convergence, these updates lock onto one explanation of a short document. So they
    # go only as far as its length can support.
    cdef double passes = 1.6 + sqrt(sqrt(document.length)) + document.length / 1000
    if not plain:  # damped passes are shorter, but many topics lock sooner
        passes = 1.5 + document.length ** 0.3 + document.length / 1000
        passes += min(2.6, 10 / sqrt(prior.n_topics))
    cdef Py_ssize_t n_passes = <int>min(passes, 200) * (document.n_words > 0)
    # With modelled lengths, all topics swing on and off together unless they are damped more.
    cdef float momentum, step = 0.6 if prior.rate else 0.8
    if plain:  # this zeroes the shares
        memset(document.word_scales, 0, document.n_words * sizeof(float))
    for i in range(prior.kind == PRESENCE, 1 if plain else 2):
        memset(document.states[i].counts, 0, span * sizeof(float))
        if not plain:
            memset(document.states[i].shares, 0, document.n_words * span * sizeof(float))
    for k from 0 <= k < span by WIDTH:
        store(document.states[OFF].shape + k, load(prior.base + k))
        store(document.states[ON].shape + k, load(prior.base + k) + load(prior.boost + k))
        if prior.kind == PRESENCE:
            store(document.on + k, sigmoid(load(prior.log_odds + k)))
        elif prior.kind == CLUSTER:
            store(document.log_prior + k, cluster_log_prior(prior, k, document.length))
    for i in range(1 + n_passes):
        # The first passes jump away from the prior, which is no trend to follow.
        momentum = i / (i + 3.5) if i > (2 if plain else 5) else 0
        if i and plain:
            plain_pass(document, momentum)
        elif i and prior.kind == CLUSTER:
            two_state_pass(document, True, step if i > 1 else 1, momentum)
        elif i:
            two_state_pass(document, False, step if i > 1 else 1, momentum)
        if prior.kind == PRESENCE:
            weigh_presence(prior, document)
        elif prior.kind == CLUSTER and (not plain or i % 3 == 0 or i == n_passes):
            weigh_clusters(prior, document, plain)
    set_proportions(prior, document, plain)
