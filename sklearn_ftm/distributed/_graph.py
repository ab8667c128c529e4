"""Many tasks sent to the scheduler as one message, since a round trip costs more than a task."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from dask.distributed import Client, Future

Key = tuple[str, int]
Node = Key | Future

_FAN_IN = 8


class Graph:
    """Collects calls of pure functions on the results of other calls, until one is fetched.

    Dask keeps every call's constants for as long as it may have to repeat the call. So they must
    be small, and all else must be a node.
    """

    def __init__(self, client: Client) -> None:
        self.client = client
        self._tasks: dict[Key, tuple] = {}

    def task(self, function: Callable, *nodes: Node, **constants: Any) -> Key:
        return self._add((_new_name(function), 0), function, nodes, constants)

    def map(
        self,
        function: Callable,
        blocks: Sequence[Node],
        *shared: Node,
        each: dict[str, Sequence] | None = None,
        **constants: Any,
    ) -> list[Key]:
        """Call ``function(block, *shared, **constants)``, with the block's own item of `each`."""
        name, keys = _new_name(function), []
        for i, block in enumerate(blocks):
            own = {argument: values[i] for argument, values in (each or {}).items()}
            keys.append(self._add((name, i), function, (block, *shared), constants | own))
        return keys

    def narrow(self, function: Callable, nodes: Sequence[Node]) -> Sequence[Node]:
        """Combine neighbours until few are left. The order is fixed, and so is the rounding."""
        while len(nodes) > _FAN_IN:
            starts = range(0, len(nodes), _FAN_IN)
            nodes = [self.task(function, *nodes[i : i + _FAN_IN]) for i in starts]
        return nodes

    def sum(self, nodes: Sequence[Node]) -> Key:
        return self.task(add, *self.narrow(add, nodes))

    def fetch(self, keys: Sequence[Key]) -> list:
        return self.fetch_and_keep(keys, [])[0]

    def fetch_and_keep(self, fetch: Sequence[Key], keep: Sequence[Node]) -> tuple[list, list]:
        """Run the tasks. Return the values of some, and futures that hold others on the workers."""
        tasks, self._tasks = self._tasks, {}
        keys = [node for node in (*fetch, *keep) if not isinstance(node, Future)]
        futures = dict(zip(keys, self.client.get(tasks, keys, sync=False), strict=True))
        values = self.client.gather([futures[key] for key in fetch])
        return values, [node if isinstance(node, Future) else futures[node] for node in keep]

    def _add(self, key: Key, function: Callable, nodes: Sequence[Node], constants: dict) -> Key:
        # Inside a partial, Dask does not search the constants for keys.
        self._tasks[key] = (partial(function, **constants), *nodes)
        return key


def add(first: Any, *others: Any) -> Any:
    return sum(others, first)


def _new_name(function: Callable) -> str:
    return f"{function.__name__.strip('_')}-{uuid4().hex}"
