import threading

import pytest

from indexer.store.queue import Queue


def test_the_second_line_waits_for_the_first_unless_its_result_is_wanted():
    queue, gate, done = Queue("test"), threading.Event(), []
    queue.add(gate.wait)
    for name, can_wait in ("idle", True), ("first", False), ("wanted", True), ("second", False):
        future = queue.add(lambda name=name: done.append(name), can_wait)
        if name == "wanted":
            future.result = gate.set  # Asking for it lets the thread go on, and does not block.
            wanted = future
    queue.result(wanted)
    queue.wait()
    assert done == ["first", "second", "wanted", "idle"]


def test_nothing_is_done_after_a_failure():
    queue, gate, done = Queue("test"), threading.Event(), []
    queue.add(gate.wait)
    queue.add(lambda: 1 / 0)
    later = queue.add(lambda: done.append(1), can_wait=True)
    gate.set()
    for step in lambda: queue.result(later), queue.wait, lambda: queue.add(list):
        with pytest.raises(ZeroDivisionError):
            step()
    assert not done


def test_a_job_is_interrupted_until_it_ends():
    """An interruption that comes between two of its statements is lost."""
    queue, begun, interruptions = Queue("test"), threading.Event(), threading.Semaphore(0)
    job = queue.add(lambda: begun.set() or [interruptions.acquire(timeout=5) for _ in range(2)])
    later = queue.add(list)
    begun.wait()
    queue.abandon(interruptions.release)
    assert job.result() == [True, True]
    assert not later.done()
