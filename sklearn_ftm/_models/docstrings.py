"""The parts of the estimators' docstrings that several of them share."""

TOPIC_SEARCH = """init_components : int, default=100
        The number of topics from which the search merges down. It starts again with more if that
        was too few, so the result depends little on it.
    max_components : int, default=None
        The most topics to keep. Set it to `n_components_` before ``partial_fit``, and the number
        stays as it is.
    min_topic_gain : "auto" or float, default="auto"
        The resolution: what a topic must add to the log evidence, per token of the corpus. "auto"
        is 0.003, or more below 400 documents, and gives dozens of topics on text. 0.0002 gives
        hundreds. At 0 the posterior is the papers' own, in which topics keep being born."""

SHARED_PARAMETERS = """burstiness : bool, default=True
        Whether to learn how documents repeat their own words, and to fit the topics to the rest.
        A giant document, or very many copies of one, then counts as one of a usual length. False is
        the papers' model.
    max_iter : int, default={max_iter}
        The number of sweeps over the corpus. The topics are averaged over the last 40%.
    n_init : int, default=8
        The number of short chains whose consensus starts the final one. Each beyond the first
        adds up to 32 sweeps. 1 is a single chain. No more are run than hold 4,096 topics in all.
    warm_start : bool, default=False
        Whether to keep the chain, so that a second ``fit`` on the same data continues it.
    n_jobs : int, default=None
        The number of threads. None is one, unless ``joblib.parallel_config`` sets a number, and -1
        is all cores, or a worker's share of them. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        The seed.
    verbose : int, default=0
        Whether to show a progress bar."""

WORD_PRIOR = """topic_word_prior : "auto", float or array-like, default="auto"
        The Dirichlet prior on each topic's words (eta). "auto" learns one value per word. A
        number, or one per word, stays fixed."""

SEEDED_WORD_PRIOR = f"""{WORD_PRIOR} So does a topics x words array, such as
        :func:`seed_word_prior` makes."""

SHARED_ATTRIBUTES = """components_ : ndarray of shape (n_components_, n_features_in_)
        Each topic's expected word counts, without the repeats, plus the prior, in single precision.
        Divide a row by its sum for the topic's word probabilities. The largest topic is first,
        unless a per-topic prior, a warm start or ``partial_fit`` fixes the order.
    n_components_ : int
        The number of topics.
    topic_frequency_ : ndarray of shape (n_components_,)
        The share of training documents that hold at least one token of each topic.
    topic_dominance_ : ndarray of shape (n_components_,)
        Each topic's mean share of those documents.
    topic_stability_ : ndarray of shape (n_components_,)
        How well each topic recurred, from 0 to 1: its mean cosine with the closest topic of each
        short chain. NaN with one chain, and for a topic that ``partial_fit`` has found.
    burstiness_ : named tuple of discount, strength and exponent
        The topics see round(n ** exponent) of a word's n tokens in a document. The other two weigh
        the repeats in the scores. (0, 0, 1) is the plain model.
    topic_word_prior_ : ndarray
        Eta, with one value per word, or per topic and word if it was given so.
    word_counts_ : ndarray of shape (n_features_in_,)
        Each word's count in the training documents.
    n_documents_ : int
        The number of non-empty training documents, without the copies that `burstiness` drops.
    n_iter_ : int
        The number of sweeps of the final chain.
    converged_ : bool
        Whether that chain had stopped improving when it was averaged. If not, ``fit`` gives a
        ``ConvergenceWarning``. It says little after ``partial_fit``.
    log_likelihood_trace_ : ndarray of shape (n_iter_,)
        For each sweep, the sum of every token's log probability given all other tokens.
    n_components_trace_ : ndarray of shape (n_iter_,)
        For each sweep, the number of topics with tokens, however few.
    n_features_in_ : int
        The number of words.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if X had any."""
