"""A real scheduler with two worker processes, on loopback."""

import itertools
import os
import signal

import pytest
from distributed import Client, LocalCluster

from indexer import Index, SchedulerError, UsageError, scheduler
from indexer.similarity import edges, search
from tests.samples import generated, snapshot

RECORDS = generated(300, seed=3)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


def held(dask_worker):
    """The number of documents in each partition that a worker holds."""
    values = dask_worker.data.values()
    return [len(one.vectors) for one in values if isinstance(one, search.Partition)] + [
        len(one.is_source) for one in values if isinstance(one, edges._Partition)
    ]


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(
    client, index, new_database, english, write_jsonl, monkeypatch
):
    source, seen, calls = write_jsonl(RECORDS), {}, itertools.count()
    options = {"language": "en", "min_sim2": 2, "shard_size": 50}
    local = index.run(source, **options)

    def progress(stage, done, total):
        if done and stage == "edges":
            seen[stage] = list(client.run(held).values())

    def spans(*arguments, original=search._spans):
        if next(calls) == 3:  # In the middle of the search for neighbours.
            seen["neighbours"] = list(client.run(held).values())
            os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
        return original(*arguments)

    monkeypatch.setattr(search, "_spans", spans)
    with Index(new_database(english)) as remote:
        address = client.scheduler.address
        remote.run(source, scheduler=address, threads=2, progress=progress, **options)
        assert snapshot(remote) == snapshot(index) and local.edges
        assert seen == {"edges": [[150], [150]], "neighbours": [[150], [150]]}

        write_jsonl(RECORDS[5:] + generated(305, seed=4)[300:])
        index.run()
        remote.run(scheduler=address)
        assert snapshot(remote) == snapshot(index)


def test_workers_with_other_code_are_refused(client, index, write_jsonl, monkeypatch):
    monkeypatch.setattr(scheduler, "__file__", __file__)
    with pytest.raises(SchedulerError, match="install this very release of indexer on tcp://"):
        index.run(write_jsonl(RECORDS[:3]), scheduler=client.scheduler.address)


def test_a_scheduler_that_has_stopped_is_named(index, write_jsonl, monkeypatch):
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 0.01)
        with pytest.raises(SchedulerError, match="has no worker"):
            index.run(write_jsonl(RECORDS[:3]), scheduler=address)
    monkeypatch.setattr(scheduler, "CONNECT_SECONDS", 0.2)
    with pytest.raises(SchedulerError, match=f"cannot reach the scheduler {address}"):
        index.run(write_jsonl(RECORDS[:3]), scheduler=address)
    with pytest.raises(UsageError, match="tcp://HOST:8786"):
        index.run(write_jsonl(RECORDS[:3]), scheduler="localhost")
    assert not index.documents()
