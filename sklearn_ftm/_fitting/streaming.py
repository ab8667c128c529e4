"""Learning from batch after batch.

A batch is first added to the topics as they stand. But what was learned from little data is often
wrong, so the recent batches are also held, and searched anew when the stream has grown or its words
have changed. Past `RECENT_TOKENS` they are let go, and stand as frozen counts from then on.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import rel_entr

from .._inference.topics import Topics
from .._utils.memory import check_memory
from . import stream_schedule as tuning
from .schedule import GAIN, LEAST_PRICE
from .stream_past import overlaps
from .stream_steps import Steps


@dataclass(frozen=True)
class Recent:
    """The documents that a stream still holds."""

    before: Topics | None  # what was known without them
    X: sparse.csr_array
    n_searched: int  # its cells when it was last searched
    n_calls: int = 0  # since then

    @classmethod
    def after(cls, before: Topics | None, X: sparse.csr_array) -> "Recent | None":
        if X.data.sum() >= tuning.RECENT_TOKENS:
            return None
        X = _stacked(X)
        return cls(before, X, X.nnz)

    @property
    def searched_tokens(self) -> int:
        return int(self.X.data[: self.n_searched].sum())

    def is_due(self, n_earlier: int, n_latest: float) -> bool:
        """Whether to search again, given the tokens of all earlier batches and of the latest."""
        n_held, n_searched = self.X.data.sum(), self.searched_tokens
        n_all = n_earlier + n_latest
        effort = n_held + tuning.CALL_TOKENS * self.n_calls
        return bool(
            n_held >= tuning.RECENT_TOKENS
            or n_all >= tuning.GROWTH * (n_all - n_held + n_searched)
            or n_latest >= tuning.LARGE_BATCH * n_all
            or (effort >= tuning.LEAST_GROWTH * n_searched and self._has_news())
        )

    def _has_news(self) -> bool:
        """Whether some words have become so much commoner that they might pay for a topic."""
        words, counts, first = self.X.indices, self.X.data, self.n_searched
        # One document is no theme, so a later word counts once for each document after its first.
        later = np.bincount(words[first:], minlength=self.X.shape[1]) - 1
        earlier = np.bincount(words[:first], counts[:first], len(later))
        if self.before:
            earlier += self.before.word_counts
        share = counts[first:].sum() / (counts[first:].sum() + earlier.sum())
        risen = np.flatnonzero(later > share / (1 - share) * earlier)
        new, old = later[risen], earlier[risen]
        surprise = rel_entr(new, share * (new + old)) + rel_entr(old, (1 - share) * (new + old))
        # By chance alone, the most surprising of n words reaches about log n.
        beyond_chance = (surprise - np.log(np.count_nonzero(later >= 0))).clip(0).sum()
        return bool(beyond_chance > max(LEAST_PRICE, GAIN * counts.sum()))


class Learner(Steps):
    """Chooses the step for each batch."""

    def learn(
        self, topics: Topics | None, recent: Recent | None, X: sparse.csr_array
    ) -> tuple[Topics, Recent | None]:
        """The topics after a batch of checked counts, and what to hold for the next."""
        if topics is None:
            new = self.start(X, self.request.fewest, is_brief=X.shape[0] < tuning.SMALL_BATCH)
            return new, None if self.request.has_fixed_order else Recent.after(None, X)
        # A search without frozen topics might not keep to an order that the priors give.
        if recent is None or (recent.before is None and self.request.has_fixed_order):
            recent = Recent(topics, X, n_searched=0)
        else:
            recent = replace(recent, X=_stacked(recent.X, X), n_calls=recent.n_calls + 1)
            if not recent.is_due(topics.word_counts.sum(), X.data.sum()):
                return self.add(topics, X), recent
        new = self._search_anew(topics, recent, X.shape[0])
        if len(new) < len(topics):  # a topic has died, but its column must stay
            del new
            new = self.add(topics, X)
        elif not self.request.has_fixed_order:
            new = _in_order_of(topics, new)
        return new, Recent.after(recent.before, recent.X)

    def _search_anew(self, topics: Topics, recent: Recent, batch_size: int) -> Topics:
        before, X = recent.before, recent.X
        n_known = max(recent.searched_tokens, before.word_counts.sum() if before else 0)
        is_outgrown = tuning.pilot_stage(X.data.sum()) > tuning.pilot_stage(n_known)
        burstiness = None if is_outgrown else topics.burstiness
        if before is not None:
            return self.search(before, X, len(topics), burstiness)
        # What is about to be frozen deserves a whole search.
        is_brief = batch_size < tuning.SMALL_BATCH and X.data.sum() < tuning.RECENT_TOKENS
        return self.start(X, len(topics), is_brief, burstiness)


def _stacked(*parts: sparse.csr_array) -> sparse.csr_array:
    """A copy without empty rows, which the caller's later changes to a batch cannot reach."""
    check_memory(8 * sum(each.nnz for each in parts), "Joining this batch to the recent ones")
    counts = np.concatenate([each.data for each in parts], dtype=np.int32, casting="unsafe")
    words = np.concatenate([each.indices for each in parts], dtype=np.int32)
    ends = np.cumsum(np.concatenate([[0], *(np.diff(each.indptr) for each in parts)]))
    if not counts.all():
        filled = np.flatnonzero(counts)
        counts, words, ends = counts[filled], words[filled], np.searchsorted(filled, ends)
    ends = ends[np.diff(ends, prepend=-1) > 0].astype(np.int32)
    return sparse.csr_array((counts, words, ends), (len(ends) - 1, parts[0].shape[1]))


def _in_order_of(old: Topics, new: Topics) -> Topics:
    """Put each new topic in the place of the old one that it resembles. Any others follow."""
    matched = linear_sum_assignment(overlaps(old, new), maximize=True)[1]
    return new.in_order(np.array(list(dict.fromkeys([*matched, *range(len(new))]))))
