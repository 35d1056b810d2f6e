"""Neither the second connection nor the moment of an unhurried write changes a stored row."""

from contextlib import nullcontext
from functools import partial

from indexer import Index
from indexer.store import runs
from indexer.store.database import Database
from indexer.store.writer import Writer
from tests.samples import generated, snapshot

FOOTER = "\nPrinted on recycled papyrus by the cooperative of scriveners."
# Danish has a short word list, so a run loads it quickly and stores the terms that it lacks.
DANISH = "Surdejen hæver i dejtruget, mens {0} og {0} venter på {0}."
TABLES = """SELECT tablename FROM pg_tables
            WHERE schemaname = 'indexer_private' AND tablename <> 'runs'"""
LEXICON = "forms", "terms", "lexicons", "alphabets"  # Too large to compare every night.


class InOrder(Writer):
    """One connection, on which each request is carried out where the code makes it."""

    def __init__(self, connection, before):
        super().__init__(connection)

    def prefetch(self, *queries):
        pass

    def unhurried(self):
        return nullcontext()


class NeverIdle(Writer):
    """Two connections, and every other request overtakes the unhurried ones."""

    def __init__(self, connection, before):
        assert before
        super().__init__(connection, before)
        self.late = []

    def _submit(self, function, *arguments):
        if self._can_wait and self._held is None:
            self.late.append(partial(function, *arguments))
        else:
            super()._submit(function, *arguments)

    def wait(self, leaving=0):
        while self.late and not leaving:
            self._queue.add(self.late.pop(0))
        super().wait(leaving)


def nights(write):
    """Yields each night as a function of the index."""
    a, b = generated(70), generated(20, seed=1, first=100)
    for record in a[:2]:
        record["text"] += FOOTER
    b[0]["text"] = b[1]["text"] = a[5]["text"]

    def run(**options):
        sources = write(a, "a.jsonl"), write(b, "b.jsonl")
        return lambda index: index.run(*sources, **options)

    yield run(language="en", boilerplate=3, ceiling=4, min_sim2=2)
    a[2]["text"] += FOOTER  # It crosses the threshold in two stored texts.
    a[0]["url"] = "https://example.org/moved"  # One of which is rewritten with the same words.
    a[9]["title"] = " ".join(a[17]["text"].split()[:2])
    for name in "kvasirbrygger", "ymerdrysser":
        b.append({"id": name, "language": "da", "text": DANISH.format(name)})
    yield run()
    yield lambda index: index.remove(a[5]["id"], a[9]["id"], "ymerdrysser")  # A copy now leads.
    del a[1]
    yield run(until="edges")
    a[20]["text"] += " " + a[21]["text"]
    yield run(rebuild=True)
    yield lambda index: index.remove(collection="b", everything=True)


def test_a_history_on_one_connection_equals_that_on_two(
    new_database, english, write_jsonl, monkeypatch
):
    def assert_equal(tables):
        for table in tables:
            query = f"""SELECT count(*), sum(hashtextextended(t::text, 0))
                        FROM indexer_private.{table} t"""
            assert one.sql(query) == two.sql(query), table

    monkeypatch.setattr("indexer.stages.plan.MAX_DRIFT", 1e9)  # Nights mend what is stored.
    with Index(new_database(english)) as one, Index(new_database(english)) as two:
        tables = [row["tablename"] for row in one.sql(TABLES) if row["tablename"] not in LEXICON]
        for night in nights(write_jsonl):
            for index, writer in (one, InOrder), (two, NeverIdle):
                monkeypatch.setattr("indexer.transaction.Writer", writer)
                night(index)
            assert_equal(tables)
        assert_equal(["terms"])


def test_a_second_connection_that_lags_behind_is_not_used(
    new_database, english, write_jsonl, monkeypatch
):
    url, records = new_database(english), generated(30)
    with Index(url) as index, runs.connected(Database(url)) as replica:
        index.run(write_jsonl(records), language="en", until="edges")
        replica.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM runs")
        records[0]["text"] = records[1]["text"] + " " + records[2]["text"]
        index.run(write_jsonl(records), until="edges")

        connections = iter([runs.connected(Database(url)), nullcontext(replica)])
        with monkeypatch.context() as patch:
            patch.setattr(runs, "connected", lambda database: next(connections))
            records[3]["text"] = records[0]["text"] + " " + records[4]["text"]
            index.run(write_jsonl(records), until="edges")
        mended = snapshot(index)
        index.run(rebuild=True, until="edges")
        assert snapshot(index) == mended
