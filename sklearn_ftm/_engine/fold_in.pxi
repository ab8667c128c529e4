# Deterministic inference for new documents; doc/mathematics.md derives it.
#
# A plain Dirichlet prior uses CVB0. With clusters or presence, each topic is off (shape `base`)
# or on (`base + boost`). Belief propagation then keeps one CVB0 solution per state, and weighs
# the two by their evidence. Every pass updates all words at once.

cdef enum:
    OFF, ON


cpdef enum Output:
    PROPORTIONS, CHANCES, COMPLETION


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
    Solution[2] states
    float* log_prior
    float* on  # the probability of ON
    float* off
    float* weights


cdef inline vfloat cavity_mean(const Solution* state, Py_ssize_t cell, Py_ssize_t k) noexcept nogil:
    """A topic's shape plus its expected count among the other tokens."""
    return load(state.shape + k) + vmax(load(state.counts + k) - load(state.shares + cell), splat(0))


cdef inline void record_share(
    const Solution* state, Py_ssize_t cell, Py_ssize_t k, vfloat share, float count
) noexcept nogil:
    store(state.shares + cell, share)
    store(state.next_counts + k, load(state.next_counts + k) + share * splat(count))


cdef inline void finish_pass(Solution* state, Py_ssize_t span) noexcept nogil:
    cdef Py_ssize_t k
    for k from 0 <= k < span by WIDTH:
        store(state.counts + k, load(state.next_counts + k))
        store(state.next_counts + k, splat(0))


cdef inline void plain_pass(Document* document, Py_ssize_t span) noexcept nogil:
    cdef Solution state = document.states[OFF]
    cdef const float* likelihoods = document.likelihoods
    cdef float* weights = document.weights
    cdef Py_ssize_t i, k, cell
    cdef vfloat weight, mass
    for i in range(document.n_words):
        cell, mass = i * span, splat(0)
        for k from 0 <= k < span by WIDTH:
            weight = load(likelihoods + cell + k) * cavity_mean(&state, cell + k, k)
            store(weights + k, weight)
            mass = mass + weight
        mass = splat(1 / total(mass))
        for k from 0 <= k < span by WIDTH:
            record_share(&state, cell + k, k, load(weights + k) * mass, document.word_counts[i])
    finish_pass(&state, span)


cdef inline void update_state(
    const Solution* state, Py_ssize_t cell, Py_ssize_t k, vfloat likelihood, vfloat rest,
    float count, float step,
) noexcept nogil:
    cdef vfloat own = likelihood * cavity_mean(state, cell, k)
    cdef vfloat share = -vmax(-own / (own + rest), splat(-1 + 1e-6))
    share = load(state.shares + cell) * splat(1 - step) + share * splat(step)
    record_share(state, cell, k, share, count)
    store(state.squares + k, load(state.squares + k) + share * share * splat(count))
    store(state.log_rest + k, load(state.log_rest + k) + vlog(splat(1) - share) * splat(count))


cdef inline void two_state_pass(
    Document* document, Py_ssize_t span, bint has_base, float step
) noexcept nogil:
    cdef Solution off = document.states[OFF], on = document.states[ON]
    cdef const float* likelihoods = document.likelihoods
    cdef float* weights = document.weights
    cdef Py_ssize_t i, k, cell
    cdef vfloat chance_on, chance_off, mean, mass, rest, likelihood
    cdef float count
    for i in range(document.n_words):
        cell, mass, count = i * span, splat(0), document.word_counts[i]
        for k from 0 <= k < span by WIDTH:
            # Dividing out a token's own evidence keeps it from voting for itself.
            chance_on = load(document.on + k) * (splat(1) - load(on.shares + cell + k))
            chance_off = load(document.off + k)
            mean = chance_on * cavity_mean(&on, cell + k, k)
            if has_base:
                chance_off = chance_off * (splat(1) - load(off.shares + cell + k))
                mean = mean + chance_off * cavity_mean(&off, cell + k, k)
            store(weights + k, load(likelihoods + cell + k) * mean / (chance_on + chance_off))
            mass = mass + load(weights + k)
        mass = splat(total(mass))
        for k from 0 <= k < span by WIDTH:
            rest = vmax(mass - load(weights + k), mass * splat(1e-6) + splat(1e-35))
            likelihood = load(likelihoods + cell + k)
            update_state(&on, cell + k, k, likelihood, rest, count, step)
            if has_base:
                update_state(&off, cell + k, k, likelihood, rest, count, step)
    finish_pass(&on, span)
    if has_base:
        finish_pass(&off, span)


cdef inline vfloat take_log_evidence(const Solution* state, Py_ssize_t k) noexcept nogil:
    """ln of the words' probability with the topic in this state, over that without the topic."""
    cdef vfloat counts = vmax(load(state.counts + k), splat(1e-20))
    cdef vfloat ratio = counts - load(state.squares + k) / counts
    ratio = vmax(ratio / vmax(load(state.shape + k), splat(1e-12)), splat(1e-12))
    cdef vfloat evidence = counts * (vlog1p(ratio) / ratio - splat(1)) - load(state.log_rest + k)
    store(state.squares + k, splat(0))
    store(state.log_rest + k, splat(0))
    return evidence


cdef inline void weigh_states(const Prior* prior, Document* document) noexcept nogil:
    cdef Py_ssize_t k
    cdef vfloat log_odds, mass, boost, others
    if prior.kind == CLUSTER:
        for k from 0 <= k < prior.span by WIDTH:
            log_odds = take_log_evidence(&document.states[ON], k)
            log_odds = log_odds - take_log_evidence(&document.states[OFF], k)
            store(document.on + k, load(document.log_prior + k) + log_odds)
        softmax(prior, document.on)
        for k from 0 <= k < prior.span by WIDTH:
            store(document.off + k, vmax(splat(1) - load(document.on + k), splat(1e-7)))
        return
    mass = splat(dot(document.on, prior.boost, prior.span))
    for k from 0 <= k < prior.span by WIDTH:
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


cdef void solve(const Prior* prior, Document* document) noexcept nogil:
    cdef Py_ssize_t i, k, span = prior.span
    # Run to convergence, these updates lock onto one explanation of a short document. So
    # they go only as far as its length can support.
    cdef double passes = 2 + 0.5 * sqrt(document.length) + document.length / 500
    cdef Py_ssize_t n_passes = <int>min(passes + (prior.kind != PLAIN) * 2.3, 200)
    for i in range(prior.kind == PRESENCE, 1 + (prior.kind != PLAIN)):
        memset(document.states[i].shares, 0, document.n_words * span * sizeof(float))
        memset(document.states[i].counts, 0, span * sizeof(float))
    if prior.kind != PLAIN:
        for k from 0 <= k < span by WIDTH:
            store(document.on + k, sigmoid(load(prior.log_odds + k)))
            if prior.kind == CLUSTER:
                store(document.log_prior + k, cluster_log_prior(prior, k, document.length))
        weigh_states(prior, document)
    for i in range(n_passes if document.n_words else 0):
        if prior.kind == PLAIN:
            plain_pass(document, span)
            continue
        if prior.kind == CLUSTER:
            two_state_pass(document, span, True, 0.8 if i else 1)
        else:
            two_state_pass(document, span, False, 0.8 if i else 1)
        weigh_states(prior, document)


cdef inline vfloat state_mean(const Solution* state, Py_ssize_t k) noexcept nogil:
    return load(state.shape + k) + load(state.counts + k)


cdef void set_proportions(const Prior* prior, Document* document) noexcept nogil:
    """Leave the solved document's topic proportions, unnormalised, in `weights`.

    A topic's share is of a total that depends on its state, so each state has its own divisor.
    """
    cdef const Solution* off = &document.states[OFF]
    cdef const Solution* on = &document.states[ON]
    cdef float* weights = document.weights
    cdef vfloat weight, mass = splat(0), length = splat(prior.base_total + document.length)
    cdef Py_ssize_t k
    for k from 0 <= k < prior.span by WIDTH:
        if prior.kind == PLAIN:
            weight = state_mean(off, k)
        elif prior.kind == CLUSTER:
            weight = load(document.on + k) / (length + load(prior.boost + k))
        else:
            weight = load(document.on + k) * state_mean(on, k)
        store(weights + k, weight)
        mass = mass + weight
    mass = splat(total(mass))
    for k from 0 <= k < prior.span by WIDTH:
        weight = load(weights + k)
        if prior.kind == CLUSTER:
            weight = weight * state_mean(on, k) + vmax(mass - weight, splat(0)) * state_mean(off, k)
        elif prior.kind == PRESENCE and document.n_words:
            weight = weight / (vmax(mass - weight, splat(0)) + state_mean(on, k))
        store(weights + k, weight)


def fold_in(
    document_prior, const float[:, ::1] components, const float[::1] scales,
    const int64_t[::1] indptr, const int32_t[::1] words, const int32_t[::1] counts,
    const int32_t[::1] held_out, int output, double[:, ::1] out,
):
    """Infer each row from `counts`, where P(word | topic) is components[word] * scales.

    A row of `out` receives the topic proportions, each topic's chance of being on, or the
    log-likelihood of `held_out`.
    """
    cdef Prior prior = read_prior(document_prior)
    if output == COMPLETION and prior.rate:
        prior.rate = log(1.5)  # half of a modelled length is seen
    cdef Py_ssize_t d, i, k, longest = 1, span = prior.span, n_topics = prior.n_topics
    if not components.shape[1] == scales.shape[0] == n_topics:
        raise ValueError("The topics and their prior differ in number.")
    for d in range(out.shape[0]):
        longest = max(longest, indptr[d + 1] - indptr[d])
    cdef Scratch tables = Scratch(3, longest * span), vectors = Scratch(14, span)
    cdef Scratch word_counts = Scratch(1, longest)
    cdef Document document = Document(
        n_words=0, length=0, word_counts=word_counts.row(0), likelihoods=tables.row(0),
        log_prior=vectors.row(0), on=vectors.row(1), off=vectors.row(2), weights=vectors.row(3),
        states=[
            Solution(
                vectors.row(4), tables.row(1), vectors.row(5), vectors.row(6), vectors.row(7),
                vectors.row(8),
            ),
            Solution(
                vectors.row(9), tables.row(2), vectors.row(10), vectors.row(11), vectors.row(12),
                vectors.row(13),
            ),
        ],
    )
    cdef float* target
    cdef const float* source
    cdef double mass, log_likelihood
    with nogil:
        for k in range(n_topics):
            document.states[OFF].shape[k] = prior.base[k]
            document.states[ON].shape[k] = prior.base[k] + prior.boost[k]
        for d in range(out.shape[0]):
            document.n_words, document.length = 0, 0
            for i in range(indptr[d], indptr[d + 1]):
                if counts[i]:
                    target = document.likelihoods + document.n_words * span
                    scale_row(&components[words[i], 0], &scales[0], n_topics, target)
                    document.word_counts[document.n_words] = counts[i]
                    document.n_words += 1
                    document.length += counts[i]
            solve(&prior, &document)
            set_proportions(&prior, &document)
            source = document.on if output == CHANCES else document.weights
            mass = 0
            for k in range(n_topics):
                mass += source[k]
            if output == CHANCES and prior.kind == PRESENCE:
                mass = 1
            if output != COMPLETION:
                for k in range(n_topics):
                    out[d, k] = source[k] * (1 / mass)
                continue
            log_likelihood = 0
            scale_row(document.weights, &scales[0], n_topics, document.weights)
            for i in range(indptr[d], indptr[d + 1]):
                if held_out[i]:
                    log_likelihood += held_out[i] * log(
                        dot(&components[words[i], 0], document.weights, n_topics) / mass
                    )
            out[d, 0] = log_likelihood


cdef inline void scale_row(
    const float* row, const float* scales, Py_ssize_t n, float* out
) noexcept nogil:
    cdef Py_ssize_t k, whole = n // WIDTH * WIDTH
    for k from 0 <= k < whole by WIDTH:
        store(out + k, load(row + k) * load(scales + k))
    for k in range(whole, n):
        out[k] = row[k] * scales[k]


cdef inline float dot(const float* a, const float* b, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t k, whole = n // WIDTH * WIDTH
    cdef vfloat products = splat(0)
    for k from 0 <= k < whole by WIDTH:
        products = products + load(a + k) * load(b + k)
    cdef float result = total(products)
    for k in range(whole, n):
        result += a[k] * b[k]
    return result
