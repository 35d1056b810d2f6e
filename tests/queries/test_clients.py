"""The same answers in the shell, and for a role that may only read."""

import json
from urllib.parse import quote

import pytest

from indexer import Index
from indexer.errors import UsageError
from tests.samples import url_with


def test_the_shell_passes_every_option_on(archive, admin_url, brute_force, cli, tmp_path):
    def printed(line):
        result = cli(*line.split(), "--db", url_with(admin_url, dbname="queries"))
        return result.stdout or result.stderr

    body = brute_force.documents["9"]["body"]
    (tmp_path / "draft.html").write_text(f"<title>Draft</title><p>{body}</p>")
    rows = archive.similar(
        [1, 2],
        4,
        text=["oboe", f"Draft\n{body}"],
        unlike=31,
        metadata={"tags": [1]},
        within_collection="large",
        published_from="2020-03-01",
        half_life=90,
    )
    answer = printed(
        """similar 1 2 -k 4 --text oboe --file draft.html --unlike 31 --metadata {"tags":[1]}
           --within-collection large --published-from 2020-03-01 --half-life 90 --format json"""
    )
    assert len(rows) == 4
    assert json.loads(answer) == [row | {"published": str(row["published"])} for row in rows]
    assert json.loads(printed("compare 1 31 --format json")) == archive.compare(1, 31)
    assert f"score: {archive.compare(1, 31)[0]['value']:.3f}" in printed("explain 1 31")
    assert "--metadata takes JSON" in printed("similar 1 --metadata desk=3")


def test_a_reader_gets_the_same_in_a_read_only_transaction(archive, admin_url):
    archive.sql("CREATE ROLE query_reader LOGIN; CALL indexer.grant_read('query_reader')")
    options = "-csearch_path= -cdefault_transaction_read_only=on -crole=query_reader"
    url = url_with(admin_url, dbname="queries") + "&options=" + quote(options, safe="")
    try:
        with Index(url) as reader:
            assert reader.sql("SELECT current_user") == [{"current_user": "query_reader"}]
            for ask in (
                lambda index: index.similar(1, 30, language="en", half_life=9),
                lambda index: index.similar(1, text="the of", unlike=2),
                lambda index: index.similar(1, measure="tfidf_lexicon"),
                lambda index: index.explain(1, 31),
                lambda index: index.compare(1, 31),
            ):
                assert ask(reader) == ask(archive) != []
    finally:
        archive.sql("DROP OWNED BY query_reader; DROP ROLE query_reader")


@pytest.mark.parametrize("ids", ["17", 17, [None], ["d17"]])
def test_ids_that_are_no_list_of_numbers_are_refused(archive, ids):
    with pytest.raises(UsageError, match="ids must be a list"):
        archive.similar(7, ids=ids)


def test_none_is_no_example(archive):
    rows = archive.similar(7, text=None, file=None, unlike=None, unlike_text=None)
    assert rows and rows == archive.similar(7)
