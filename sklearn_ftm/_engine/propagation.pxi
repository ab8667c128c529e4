# Deterministic inference for one new document; doc/mathematics.md derives it.
#
# A plain Dirichlet prior uses CVB0. With clusters or presence, each topic is off (shape `base`)
# or on (`base + boost`). Belief propagation then keeps one CVB0 solution per state, and weighs
# the two by their evidence. Every pass updates all words at once.

cdef enum:
    OFF, ON
    # Words go in batches, so that one's sum is ready when it is needed. The product of a
    # batch's 1 - share, each at least 1e-6, is still a normal float.
    BATCH = 6


cdef struct Solution:
    # One topic state's solution; `shares` is words x topics, the rest one value per topic.
    float* shape
    float* shares
    float* counts
    float* next_counts
    float* squares
    float* log_rest


cdef struct Document:
    Py_ssize_t n_words
    float length
    float* word_counts
    float* likelihoods  # words x topics
    Py_ssize_t span
    Solution[2] states
    float* log_prior
    float* on  # the probability of ON
    float* off
    float* weights  # a batch of words x topics; in the end, the proportions


cdef inline vfloat state_mean(const Solution* state, Py_ssize_t k) noexcept nogil:
    return load(state.shape + k) + load(state.counts + k)


cdef inline vfloat cavity_mean(const Solution* state, Py_ssize_t cell, Py_ssize_t k) noexcept nogil:
    """A topic's shape plus its expected count among the other tokens."""
    cdef vfloat others = load(state.counts + k) - load(state.shares + cell)
    return load(state.shape + k) + vmax(others, splat(0))


cdef inline void finish_pass(const Solution* state, Py_ssize_t span) noexcept nogil:
    cdef Py_ssize_t k
    for k from 0 <= k < span by WIDTH:
        store(state.counts + k, load(state.next_counts + k))
        store(state.next_counts + k, splat(0))


cdef void plain_pass(const Document* shared) noexcept nogil:
    cdef Document document = shared[0]
    cdef Solution state = document.states[OFF]
    cdef Py_ssize_t first, last, i, k, cell
    cdef float[BATCH] scales
    cdef vfloat weight, mass
    for first from 0 <= first < document.n_words by BATCH:
        last = min(first + BATCH, document.n_words)
        for i in range(first, last):
            cell, mass = i * document.span, splat(0)
            for k from 0 <= k < document.span by WIDTH:
                weight = load(document.likelihoods + cell + k) * cavity_mean(&state, cell + k, k)
                store(state.shares + cell + k, weight)
                mass = mass + weight
            scales[i - first] = 1 / total(mass)
        for k from 0 <= k < document.span by WIDTH:
            mass = load(state.next_counts + k)
            for i in range(first, last):
                cell = i * document.span + k
                weight = load(state.shares + cell) * splat(scales[i - first])
                store(state.shares + cell, weight)
                mass = mass + weight * splat(document.word_counts[i])
            store(state.next_counts + k, mass)
    finish_pass(&state, document.span)


cdef inline void update_state(
    const Document* document, Solution state, Py_ssize_t first, Py_ssize_t n_words,
    const float* masses, float step,
) noexcept nogil:
    """Update a batch of words, whose topics' weights and their sums are known."""
    cdef Py_ssize_t i, k, cell, span = document.span
    cdef vfloat own, rest, share, count, counts, squares, log_rest, rests
    for k from 0 <= k < span by WIDTH:
        counts = squares = log_rest = splat(0)
        rests = splat(1)
        for i in range(n_words):
            cell, count = (first + i) * span + k, splat(document.word_counts[first + i])
            own = load(document.likelihoods + cell) * cavity_mean(&state, cell, k)
            rest = splat(masses[i]) - load(document.weights + i * span + k)
            rest = vmax(rest, splat(masses[i] * <float>1e-6 + <float>1e-35))
            share = -vmax(-own * reciprocal(own + rest), splat(-1 + 1e-6))
            share = load(state.shares + cell) * splat(1 - step) + share * splat(step)
            store(state.shares + cell, share)
            counts, squares = counts + share * count, squares + share * count * share
            if document.word_counts[first + i] == 1:  # most words can share one logarithm
                rests = rests * (splat(1) - share)
            else:
                log_rest = log_rest + vlog(splat(1) - share) * count
        store(state.next_counts + k, load(state.next_counts + k) + counts)
        store(state.squares + k, load(state.squares + k) + squares)
        store(state.log_rest + k, load(state.log_rest + k) + log_rest + vlog(rests))


cdef inline void two_state_pass(const Document* shared, bint has_base, float step) noexcept nogil:
    cdef Document document = shared[0]
    cdef Solution off = document.states[OFF], on = document.states[ON]
    cdef Py_ssize_t first, n_words, i, k, cell
    cdef vfloat chance_on, chance_off, weight, mass
    cdef float[BATCH] masses
    for first from 0 <= first < document.n_words by BATCH:
        n_words = min(<Py_ssize_t>BATCH, document.n_words - first)
        for i in range(n_words):
            cell, mass = (first + i) * document.span, splat(0)
            for k from 0 <= k < document.span by WIDTH:
                # Dividing out a token's own evidence keeps it from voting for itself.
                chance_on = load(document.on + k) * (splat(1) - load(on.shares + cell + k))
                chance_off = load(document.off + k)
                weight = chance_on * cavity_mean(&on, cell + k, k)
                if has_base:
                    chance_off = chance_off * (splat(1) - load(off.shares + cell + k))
                    weight = weight + chance_off * cavity_mean(&off, cell + k, k)
                weight = load(document.likelihoods + cell + k) * (weight / (chance_on + chance_off))
                store(document.weights + i * document.span + k, weight)
                mass = mass + weight
            masses[i] = total(mass)
        update_state(&document, on, first, n_words, masses, step)
        if has_base:
            update_state(&document, off, first, n_words, masses, step)
    finish_pass(&on, document.span)
    if has_base:
        finish_pass(&off, document.span)


cdef inline vfloat take_log_evidence(const Solution* state, Py_ssize_t k) noexcept nogil:
    """ln of the words' probability with the topic in this state, over that without the topic."""
    cdef vfloat counts = vmax(load(state.counts + k), splat(1e-20))
    cdef vfloat ratio = counts - load(state.squares + k) / counts
    ratio = vmax(ratio / vmax(load(state.shape + k), splat(1e-12)), splat(1e-12))
    cdef vfloat evidence = counts * (vlog1p(ratio) / ratio - splat(1)) - load(state.log_rest + k)
    store(state.squares + k, splat(0))
    store(state.log_rest + k, splat(0))
    return evidence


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
    cdef double passes = 2 + 0.5 * sqrt(document.length) + document.length / 500
    if not plain:  # damped passes are shorter, but many topics lock sooner
        passes += min(2.3, 10 / sqrt(prior.n_topics))
    cdef Py_ssize_t n_passes = <int>min(passes, 200) * (document.n_words > 0)
    for i in range(prior.kind == PRESENCE, 1 if plain else 2):
        memset(document.states[i].shares, 0, document.n_words * span * sizeof(float))
        memset(document.states[i].counts, 0, span * sizeof(float))
    for k from 0 <= k < span by WIDTH:
        store(document.states[OFF].shape + k, load(prior.base + k))
        store(document.states[ON].shape + k, load(prior.base + k) + load(prior.boost + k))
        if prior.kind == PRESENCE:
            store(document.on + k, sigmoid(load(prior.log_odds + k)))
        elif prior.kind == CLUSTER:
            store(document.log_prior + k, cluster_log_prior(prior, k, document.length))
    for i in range(1 + n_passes):
        if i and plain:
            plain_pass(document)
        elif i and prior.kind == CLUSTER:
            two_state_pass(document, True, 0.8 if i > 1 else 1)
        elif i:
            two_state_pass(document, False, 0.8 if i > 1 else 1)
        if prior.kind == PRESENCE:
            weigh_presence(prior, document)
        elif prior.kind == CLUSTER and (not plain or i % 3 == 0 or i == n_passes):
            weigh_clusters(prior, document, plain)
    set_proportions(prior, document, plain)
