"""Reading and inference on threads of their own, a bounded way ahead of whoever takes the results."""

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
POLL_SECONDS = 0.1


def ahead(
    items: Callable[[threading.Event], Iterator[Item]],
    work: Callable[[Item], Result],
    workers: int,
    stop: threading.Event,
) -> Generator[Result, None, None]:
    """`work` of each item, in order. An error in making the items is raised after the results before it."""
    pending: queue.Queue[Future[Result] | BaseException | None] = queue.Queue(2 * workers)
    done = threading.Event()

    def put(entry: Future[Result] | BaseException | None) -> None:
        while not done.is_set():
            try:
                return pending.put(entry, timeout=POLL_SECONDS)
            except queue.Full:
                continue

    def read() -> None:
        try:
            for item in items(done):
                if done.is_set():
                    return
                put(pool.submit(work, item))
            put(None)
        except BaseException as error:
            put(error)

    pool, reader = ThreadPoolExecutor(workers), threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while not stop.is_set():
            try:
                entry = pending.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if entry is None:
                return
            if isinstance(entry, BaseException):
                raise entry
            yield entry.result()
    finally:
        done.set()
        pool.shutdown(cancel_futures=True)
        reader.join(1)  # it may be waiting on a silent camera
