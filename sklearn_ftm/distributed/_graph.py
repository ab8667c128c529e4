"""Many tasks sent to the scheduler as one message, since a round trip costs more than a task."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any
from uuid import uuid4

from dask.distributed import Client, Future
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer

Key = tuple[str, int]
Node = Key | Future

FAN_IN = 8


class Graph:
    """Collects calls of pure functions on the results of other calls, until one is fetched.

    Dask keeps every call's constants for as long as it may have to repeat the call. So they must
    be small, and all else must be a node.
    """

    def __init__(self, client: Client) -> None:
        self.client = client
        self._homes: list[str | None] = [None]
        self._tasks: dict[str | None, dict[Key, tuple]] = defaultdict(dict)  # by home

    def deal_blocks(self) -> None:
        """From now on, ask for block i's tasks to run on the i-th of the present worker threads.

        Left alone, Dask moves blocks about to even out the queues of the moment. The request is
        only a preference, so that a dead worker's tasks run elsewhere.
        """
        threads = [(i, worker) for worker, n in self.client.nthreads().items() for i in range(n)]
        self._homes = [worker for _, worker in sorted(threads)] or [None]

    def task(
        self, function: Callable, *nodes: Node, beside: int | None = None, **constants: Any
    ) -> Key:
        """Call ``function(*nodes, **constants)`` anywhere, or `beside` the block of that number."""
        key = _new_name(function), 0
        home = None if beside is None else self._homes[beside % len(self._homes)]
        # Inside a partial, Dask does not search the constants for keys.
        self._tasks[home][key] = (partial(function, **constants), *nodes)
        return key

    def map(
        self,
        function: Callable,
        blocks: Sequence[Node],
        *shared: Node,
        each: Mapping[str, Sequence] | None = None,
        **constants: Any,
    ) -> list[Key]:
        """Call ``function(block, *shared, **constants)``, with the block's own item of `each`."""
        name = _new_name(function)
        for i, block in enumerate(blocks):
            own = {argument: values[i] for argument, values in (each or {}).items()}
            home = self._homes[i % len(self._homes)]
            self._tasks[home][name, i] = (partial(function, **constants, **own), block, *shared)
        return [(name, i) for i in range(len(blocks))]

    def by_worker(self, function: Callable, blocks: Sequence[Node]) -> list[Key]:
        """Call ``function(*blocks)`` on each worker, with the blocks that were dealt to it."""
        dealt: dict[str | None, list[Node]] = defaultdict(list)
        for home, block in zip(cycle(self._homes), blocks):
            dealt[home].append(block)
        name = _new_name(function)
        for i, (home, own) in enumerate(dealt.items()):
            self._tasks[home][name, i] = (function, *own)
        return [(name, i) for i in range(len(dealt))]

    def sum(self, nodes: Sequence[Node]) -> Key:
        """Add up neighbours, then their sums. The order is fixed, and so is the rounding."""
        sums = [self.task(_add, *nodes[i : i + FAN_IN]) for i in range(0, len(nodes), FAN_IN)]
        return self.sum(sums) if len(sums) > 1 else sums[0]

    def run(self, fetch: Sequence[Key], keep: Sequence[Node] = ()) -> tuple[list, list]:
        """Return the values of some tasks, and futures that hold others on the workers."""
        layers = {
            uuid4().hex: MaterializedLayer(
                tasks, {"workers": [home], "allow_other_workers": True} if home else None
            )
            for home, tasks in self._tasks.items()
        }
        self._tasks = defaultdict(dict)
        graph = HighLevelGraph(layers, {name: set() for name in layers})
        keys = [node for node in (*fetch, *keep) if not isinstance(node, Future)]
        futures = dict(zip(keys, self.client.get(graph, keys, sync=False), strict=True))
        values = self.client.gather([futures[key] for key in fetch])
        return values, [node if isinstance(node, Future) else futures[node] for node in keep]


def _add(first: Any, *others: Any) -> Any:
    return sum(others, first)


def _new_name(function: Callable) -> str:
    return f"{function.__name__.strip('_')}-{uuid4().hex}"
