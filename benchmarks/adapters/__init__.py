"""One module per library. Each turns a count matrix into a `Fit`, on one thread.

A peer's clock starts once the corpus is in its own format, and stops before its topics are
copied out. Ours covers the whole of `fit`.
"""
