# Folding in new documents: their working memory, and what is made of each one's solution.

cpdef enum Output:
    PROPORTIONS, CHANCES, COMPLETION


cdef Solution make_solution(Scratch tables, Scratch rows, int state) noexcept:
    return Solution(
        shares=tables.row(state), shape=rows.row(state), counts=rows.row(2 + state),
        next_counts=rows.row(4 + state), squares=rows.row(6 + state), log_rest=rows.row(8 + state),
    )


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
    cdef Py_ssize_t d, i, k, n_topics = prior.n_topics, most_words = np.diff(indptr).max(initial=1)
    cdef Scratch tables = Scratch(3, most_words * prior.span), by_word = Scratch(1, most_words)
    cdef Scratch rows = Scratch(13 + BATCH, prior.span)
    cdef Document document = Document(
        n_words=0, length=0, word_counts=by_word.start, likelihoods=tables.row(2), span=prior.span,
        states=[make_solution(tables, rows, OFF), make_solution(tables, rows, ON)],
        log_prior=rows.row(10), on=rows.row(11), off=rows.row(12), weights=rows.row(13),
    )
    cdef float largest_boost = np.max(document_prior.boost)
    cdef const float* result
    cdef float* row
    cdef double mass
    if not components.shape[1] == scales.shape[0] == n_topics:
        raise ValueError("The topics and their prior differ in number.")
    if output == COMPLETION and prior.rate:
        prior.rate = log(1.5)  # half of a modelled length is seen
    with nogil:
        for d in range(out.shape[0]):
            document.n_words, document.length = 0, 0
            for i in range(indptr[d], indptr[d + 1]):
                for k in range(0, n_topics if i + 4 < words.shape[0] else 0, 16):
                    prefetch(&components[words[i + 4], k])
                if counts[i]:
                    row = document.likelihoods + document.n_words * document.span
                    scale_row(&components[words[i], 0], &scales[0], n_topics, row)
                    document.word_counts[document.n_words] = counts[i]
                    document.n_words += 1
                    document.length += counts[i]
            solve(&prior, &document, largest_boost)
            result, mass = document.on if output == CHANCES else document.weights, 0
            for k in range(n_topics):
                mass += result[k]
            if output == CHANCES and prior.kind == PRESENCE:
                mass = 1
            if output != COMPLETION:
                for k in range(n_topics):
                    out[d, k] = result[k] * (1 / mass)
                continue
            out[d, 0], row = 0, document.weights + prior.span
            scale_row(result, &scales[0], n_topics, row)
            for i in range(indptr[d], indptr[d + 1]):
                if held_out[i]:
                    out[d, 0] += held_out[i] * log(
                        dot(&components[words[i], 0], row, n_topics) / mass
                    )


cdef inline void scale_row(
    const float* row, const float* scales, Py_ssize_t n, float* out
) noexcept nogil:
    cdef Py_ssize_t k
    for k from 0 <= k <= n - WIDTH by WIDTH:
        store(out + k, load(row + k) * load(scales + k))
    if n >= WIDTH:  # the last vector may overlap the one before
        store(out + n - WIDTH, load(row + n - WIDTH) * load(scales + n - WIDTH))
    for k in range(n if n < WIDTH else 0):
        out[k] = row[k] * scales[k]
