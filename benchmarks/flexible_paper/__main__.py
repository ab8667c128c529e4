"""Sort the chapters of three books with LDA and Flexible LDA, and write doc/flexible_paper.md."""

from ..sections import Benchmark
from . import page, run

if __name__ == "__main__":
    sections = {"fits": run.long_fits, "seeds": run.default_fits}
    page.write(**Benchmark("flexible_paper", "flexible", sections).run(__doc__))
