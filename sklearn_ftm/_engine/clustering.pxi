# Spherical k-means on documents, by Hartigan's method.
#
# A document is the vector of its words' weights times the square roots of their counts. It joins
# the cluster whose sum of vectors it lengthens most, reckoned with itself taken out.

cdef inline Py_ssize_t read_vector(
    Integers words, Py_ssize_t start, Py_ssize_t end, const float* weights, int32_t* columns,
    float* values,
) noexcept nogil:
    """Write a document's distinct words and their values, and return how many there are.

    Three values of zero follow them.
    """
    cdef Py_ssize_t i, word, last = -1, n = 0, repeats = 0
    for i in range(start, end):
        word = get(words, i)
        n += word != last
        repeats = choose(word == last, repeats + 1, 1)
        columns[n - 1], values[n - 1], last = word, repeats, word
    for i in range(n):
        values[i] = sqrtf(values[i]) * weights[columns[i]]
    values[n] = values[n + 1] = values[n + 2] = 0
    return n


cdef inline void multiply_sums(
    const float* sums, Py_ssize_t span, const int32_t* columns, const float* values, Py_ssize_t n,
    float* products,
) noexcept nogil:
    """A document's dot product with each cluster's sum, four words at a time."""
    cdef Py_ssize_t i, j, k
    cdef const float* rows[8]
    cdef vfloat product
    for i from 0 <= i < n by 4:
        for j in range(8):
            rows[j] = sums + columns[i + j] * span
        for k from 0 <= k < span by WIDTH:
            product = load(products + k) if i else splat(0)
            for j in range(4):
                prefetch(rows[4 + j] + k)
                product = product + load(rows[j] + k) * splat(values[i + j])
            store(products + k, product)


cdef inline Py_ssize_t best_cluster(
    const float* products, const float* lengths, Py_ssize_t span, float square
) noexcept nogil:
    """The first of the clusters whose sum a document lengthens most."""
    cdef Py_ssize_t k
    cdef float[WIDTH] gains, places
    cdef vfloat length, added, gain, most = splat(0), place = splat(0)
    for k from 0 <= k < span by WIDTH:
        length, added = load(lengths + k), splat(2) * load(products + k) + splat(square)
        gain = added / (vsqrt(length * length + added) + length)  # with no cancellation
        place = where(less(most, gain), to_float(NUMBERS + <int>k), place)
        most = vmax(gain, most)
    store(gains, most)
    cdef float peak = gains[0]
    for k in range(WIDTH):
        peak = max(gains[k], peak)
    store(places, where(less(most, splat(peak)), splat(span), place))
    peak = span
    for k in range(WIDTH):
        peak = min(places[k], peak)
    return <Py_ssize_t>peak


def improve_clusters(
    const int64_t[::1] offsets, token_words, const float[::1] weights, const int64_t[::1] order,
    topic_t[::1] clusters, float[:, ::1] sums, double[::1] squares,
):
    """Move each document in `order` to its best cluster. One beyond the last means in none.

    `sums` is words x padded clusters, and `squares` holds its columns' squared lengths.
    """
    cdef Integers words = integers(token_words)
    cdef Py_ssize_t n_clusters = squares.shape[0], span = sums.shape[1], d, i, j, k, n, old, new
    cdef Scratch vector = Scratch(2, sums.shape[0] + 8), by_cluster = Scratch(2, span)
    cdef int32_t* columns = <int32_t*>vector.row(0)
    cdef float* values = vector.row(1)
    cdef float* products = by_cluster.row(0)
    cdef float* lengths = by_cluster.row(1)
    cdef double square
    with nogil:
        for k in range(span):
            lengths[k] = sqrt(squares[k]) if k < n_clusters else INFINITY
        for j in range(order.shape[0]):
            if j + 8 < order.shape[0]:  # the documents come in no order
                prefetch(&offsets[order[j + 8]])
                prefetch(&clusters[order[j + 8]])
                prefetch(row_of(words, offsets[order[j + 4]]).data)
            d = order[j]
            n = read_vector(words, offsets[d], offsets[d + 1], &weights[0], columns, values)
            multiply_sums(&sums[0, 0], span, columns, values, n, products)
            square, old = dot(values, values, n), clusters[d]
            if old < n_clusters:
                products[old] -= square
                squares[old] = max(squares[old] - 2 * products[old] - square, 0)
                lengths[old] = sqrt(squares[old])
            new = clusters[d] = best_cluster(products, lengths, span, square)
            squares[new] += 2 * products[new] + square
            lengths[new] = sqrt(squares[new])
            for i in range(n if new != old else 0):
                sums[columns[i], new] += values[i]
                if old < n_clusters:
                    sums[columns[i], old] -= values[i]
