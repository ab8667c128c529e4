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
Home = str | None  # a worker's address
Copies = dict[Home, Node]  # one value on several workers; a task is given its own worker's

FAN_IN = 8


class Graph:
    """Collects calls of pure functions on the results of other calls, until one is fetched.

    Dask keeps every call's constants for as long as it may have to repeat the call. So they must
    be small, and all else must be a node.
    """

    def __init__(self, client: Client) -> None:
        self.client = client
        self._homes: list[Home] = [None]
        self._tasks: dict[Home, dict[Key, tuple]] = defaultdict(dict)

    def deal_blocks(self, n_blocks: int) -> None:
        """From now on, ask for block i's tasks to run on the i-th of the present worker threads.

        Left alone, Dask moves blocks about to even out the queues of the moment. The request is
        only a preference, so that a dead worker's tasks run elsewhere.
        """
        threads = [(i, worker) for worker, n in self.client.nthreads().items() for i in range(n)]
        self._homes = [worker for _, worker in sorted(threads)[:n_blocks]] or [None]

    def task(self, function: Callable, *nodes: Node | Copies, **constants: Any) -> Key:
        """Call ``function(*nodes, **constants)`` anywhere."""
        return self._add(None, (_new_name(function), 0), function, nodes, constants)

    def everywhere(self, function: Callable, *nodes: Node | Copies, **constants: Any) -> Copies:
        """Make one call on each worker with blocks, for a result dearer to send than to make."""
        name = _new_name(function)
        return {
            home: self._add(home, (name, i), function, nodes, constants)
            for i, home in enumerate(dict.fromkeys(self._homes))
        }

    def map(
        self,
        function: Callable,
        blocks: Sequence[Node],
        *shared: Node | Copies,
        each: Mapping[str, Sequence] | None = None,
        **constants: Any,
    ) -> list[Key]:
        """Call ``function(block, *shared, **constants)``, with the block's own item of `each`."""
        name = _new_name(function)
        for i, block in enumerate(blocks):
            own = {argument: values[i] for argument, values in (each or {}).items()}
            home = self._homes[i % len(self._homes)]
            self._add(home, (name, i), function, (block, *shared), constants | own)
        return [(name, i) for i in range(len(blocks))]

    def by_worker(self, function: Callable, blocks: Sequence[Node]) -> list[Key]:
        """Call ``function(*blocks)`` on each worker, with the blocks that were dealt to it."""
        dealt: dict[Home, list[Node]] = defaultdict(list)
        for home, block in zip(cycle(self._homes), blocks):
            dealt[home].append(block)
        name = _new_name(function)
        return [
            self._add(home, (name, i), function, dealt[home], {}) for i, home in enumerate(dealt)
        ]

    def reduce(self, function: Callable, keys: list[Key], most: int = FAN_IN) -> list[Key]:
        """Combine neighbours, and then their results, until at most so many are left."""
        while len(keys) > most:
            keys = [self.task(function, *keys[i : i + FAN_IN]) for i in range(0, len(keys), FAN_IN)]
        return keys

    def sum(self, keys: list[Key]) -> Key:
        """The order is fixed, and so is the rounding."""
        return self.reduce(_sum, keys, 1)[0]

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

    def _add(
        self, home: Home, key: Key, function: Callable, nodes: Sequence, constants: dict[str, Any]
    ) -> Key:
        # A worker that has just joined has no copy of its own.
        own = [x.get(home, next(iter(x.values()))) if isinstance(x, dict) else x for x in nodes]
        # Inside a partial, Dask does not search the constants for keys.
        self._tasks[home][key] = (partial(function, **constants), *own)
        return key


def _sum(first: Any, *others: Any) -> Any:
    return sum(others, first)


def _new_name(function: Callable) -> str:
    return f"{function.__name__.strip('_')}-{uuid4().hex}"
