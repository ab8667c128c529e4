"""Refusing work that needs more memory than this process can take."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

_LEAST_CHECKED_BYTES = 2**26  # asking the system would slow small calls down

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By controller, which version 2 of cgroups leaves unnamed: a limit, and what counts against it.
# That leaves out the file cache, which is given up on demand.
_MEMORY = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}
_SWAP = {"": ("memory.swap.max", "memory.swap.current")}
_MEMORY_AND_SWAP = {"memory": ("memory.memsw.limit_in_bytes", "total_rss", "total_swap")}


def pieces(n_items: int, step: int = 2**15) -> list[slice]:
    """Ranges of an array, which bound the temporary copies of work on it."""
    return [slice(first, min(first + step, n_items)) for first in range(0, n_items, step)]


def check_memory(n_bytes: float, purpose: str) -> None:
    """Refuse work that cannot fit in the memory that is left."""
    if n_bytes >= _LEAST_CHECKED_BYTES and n_bytes > (available := available_memory()):
        raise MemoryError(
            f"{purpose} needs about {n_bytes / 2**30:,.2f} GiB of memory, but only "
            f"{available / 2**30:,.2f} GiB is available."
        )


def available_memory() -> int:
    """The bytes left in the machine, in a container, and under a limit on the address space."""
    memory, swap = min([psutil.virtual_memory().available, *_room_in_cgroups(_MEMORY)]), 0
    with suppress(RuntimeError):  # Windows, with its performance counters turned off
        swap = min([psutil.swap_memory().free, *_room_in_cgroups(_SWAP)])
    available = min([memory + max(swap, 0), *_room_in_cgroups(_MEMORY_AND_SWAP)])
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            available = min(available, limit - process.memory_info().vms)
    return max(available, 0)


def _room_in_cgroups(names: Mapping[str, tuple[str, ...]]) -> Iterator[int]:
    """The bytes left under each limit of a container or a batch job, which psutil does not see."""
    try:
        memberships = [line.split(":", 2) for line in _MEMBERSHIPS.read_text().splitlines()]
    except OSError:  # not Linux
        return
    for _, controller, path in memberships:
        if controller not in names:
            continue
        group = Path(path.lstrip("/"))
        # The limit may be on a parent, and a container may see its own group as the root.
        for each in group, *group.parents:
            folder = _CGROUPS / controller / each
            with suppress(OSError, ValueError, KeyError):  # no such group, or a limit of "max"
                limit, *in_use = (_read_cgroup(folder, name) for name in names[controller])
                yield limit - sum(in_use)


def _read_cgroup(folder: Path, name: str) -> int:
    """A number that has a file of its own, or a line in the statistics."""
    if name.startswith("memory."):
        return int((folder / name).read_text())
    return int(dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))[name])
