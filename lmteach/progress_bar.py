"""A progress bar that appears only when work turns out to be slow."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

QUIET_SECONDS = 2.0
Item = TypeVar("Item")


def batches(total: int, size: int, unit: str) -> Iterator[slice]:
    """Cut `range(total)` into slices of `size`."""
    slices = (slice(start, min(start + size, total)) for start in range(0, total, size))
    deadline = time.monotonic() + QUIET_SECONDS
    for batch in slices:
        yield batch
        if batch.stop < total and time.monotonic() > deadline:
            from tqdm import tqdm

            with tqdm(total=total, initial=batch.stop, unit=f" {unit}", leave=False) as bar:
                for later in slices:
                    yield later
                    bar.update(later.stop - later.start)


def each(items: Sequence[Item], unit: str) -> Iterator[Item]:
    """The items, one at a time."""
    return (items[batch.start] for batch in batches(len(items), 1, unit))


@contextmanager
def tally(unit: str, remark: str) -> Iterator[Callable[[int], None]]:
    """A running count beside a remark, for work whose end cannot be foreseen. Call it to add."""
    deadline, done, bar = time.monotonic() + QUIET_SECONDS, 0, None

    def add(count: int) -> None:
        nonlocal done, bar
        done += count
        if bar is not None:
            bar.update(count)
        elif time.monotonic() > deadline:
            from tqdm import tqdm

            line = f"{{n:,}} {unit} in {{elapsed}}. {remark}"
            bar = stack.enter_context(tqdm(initial=done, bar_format=line, miniters=1, leave=False))

    with ExitStack() as stack:
        yield add
