"""Doing the same job for each student, on several cores if asked."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from typing import TypeVar

from workbook_builder.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_WORTH_A_PROCESS = 8


def for_each(
    job: Callable[[Item], Result],
    items: Sequence[Item],
    workers: int,
    task: str,
    progress: Progress,
) -> list[Result]:
    results, workers = [], min(workers, len(items) // _WORTH_A_PROCESS)
    with ExitStack() as stack:
        outcomes: Iterator[Result] = map(job, items)
        if workers > 1:
            pool = ProcessPoolExecutor(
                workers, get_context("spawn"), gc.set_threshold, gc.get_threshold()
            )
            stack.callback(pool.shutdown, cancel_futures=True)
            outcomes = pool.map(job, items)
        for result in outcomes:
            results.append(result)
            progress(task, len(results) / len(items))
    return results
