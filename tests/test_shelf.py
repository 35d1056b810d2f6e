import numpy as np

from indexer import Index, shelf
from indexer.ragged import Ragged
from tests.samples import generated, snapshot


def test_values_come_back_from_the_file_as_they_were(monkeypatch):
    monkeypatch.setattr(shelf, "MEMORY_BYTES", 100)
    held = shelf.Shelf()
    values = [
        Ragged(np.arange(size + 1), np.arange(size, dtype=np.uint8)) for size in (3, 0, 99, 7)
    ]
    loads = [held.put(value) for value in values]
    assert [load() is value for load, value in zip(loads, values, strict=True)] == [1, 1, 0, 0]
    loads[2]().values[:] = 0
    for load, value in zip(loads, values, strict=True):
        assert (load().values == value.values).all() and (load().offsets == value.offsets).all()
        assert load().offsets.flags.aligned
    held.close()


def test_a_run_that_spills_gives_the_same_result(
    index, new_database, english, write_jsonl, monkeypatch
):
    source = write_jsonl(generated(60))
    index.run(source, language="en")
    monkeypatch.setattr(shelf, "MEMORY_BYTES", 0)
    with Index(new_database(english)) as spilling:
        spilling.run(source, language="en", shard_size=25)
        assert snapshot(spilling) == snapshot(index)
