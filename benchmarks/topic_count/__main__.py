"""Count the topics found from three starts, and write benchmarks/TOPIC_COUNT.md."""

from ..sections import Benchmark
from . import page, run

if __name__ == "__main__":
    benchmark = Benchmark("topic_count", "count", {"planted": run.planted, "real": run.real})
    parts = page.parts(benchmark.run(__doc__, n_seeds=10))
    benchmark.write_page("TOPIC_COUNT.md", "topic_count/page.md", **parts)
