"""Inline links: where they stand, how nights keep them, and blocks."""

import json

import pytest
from typer.testing import CliRunner

from indexer.cli.commands import app
from indexer.errors import UsageError
from tests.samples import generated

ENTRIES = {
    "sackbut": ("Sackbut (instrument)", "A sackbut is an early trombone."),
    "bass": ("Bass sackbut", "The lowest of its family, with a handle on the slide."),
    "c": ("C", "C is a language whose compiler is small."),
    "cpp": ("C++", "C++ is a language whose compiler knows classes."),
    "planet": ("Mercury (planet)", "Mercury has an orbit with a drifting perihelion."),
    "metal": ("Mercury (element)", "Mercury fills a thermometer and forms amalgam."),
    "index": ("Index", "Index of all pages. Index."),
    "time": ("Time", "What a clock measures, from the sundial onwards."),
    "oil": ("Öl", "Öl ist eine Flüssigkeit. Öl brennt, und Öl schwimmt auf dem Wasser."),
    "four": ("§ 4", "Der Pächter trägt die Kosten der Instandhaltung."),
    "dough": ("Sauerteig", "Ein Teig, der durch Milchsäure gärt."),
}
# Each text, with its links as [anchor|target].
TEXTS = [
    "🎺 Naïve pupils buy two [sackbuts|sackbut], and then a third sackbut.",
    "He plays the [bass sackbut|bass] in a band.",
    "He plays the bass. [Sackbut|sackbut] players envy him.",
    "An old [Sagbutt|sackbut] hangs there.",
    "Our compiler reads [C++|cpp] and also [C|c], but not C#.",
    "That compiler reads only C# now.",
    "The orbit of [Mercury|planet] puzzled them at each perihelion.",
    "An amalgam needs [Mercury|metal] in it.",
    "See https://example.org/sackbut/ or write to sackbut@example.org today.",
    "Look in the Index when you have the time to read about beetles, moths and larvae.",
    "Größere Mengen [Öl|oil] mischt der Bäcker unter die [Sauerteige|dough].",
    "Nach 4 Wochen trägt der Pächter gemäß [§ 4|four] die Kosten.",
]
PASTRIES = "pumpernickel, brioche, focaccia, strudel, marzipan, nougat, pretzels and meringues. "
NEWS = {
    "portrait": "Ottilie Quarrendon leads the regatta. Quarrendon sails a catamaran off the "
    "headland, and Quarrendon trims the spinnaker herself.",
    "report": "At the regatta the catamaran of Ottilie Quarrendon lost a spinnaker.",
    "namesake": "At the regatta the catamaran of Barnaby Quarrendon lost a spinnaker in a squall.",
    "unrelated": "The bakery of one Quarrendon sells " + PASTRIES * 9,
    "recipes": "How to make " + PASTRIES,
}


def records_of(texts):
    def plain(text):
        return "".join(part.partition("|")[0] for part in text.replace("]", "[").split("["))

    records = [{"id": key, "title": title, "text": text} for key, (title, text) in ENTRIES.items()]
    records[0]["aliases"] = ["Sagbutt"]
    records += [{"id": f"t{n}", "text": plain(text)} for n, text in enumerate(texts)]
    german = {"oil", "four", "dough", "t10", "t11"}
    return [record | {"language": "de" if record["id"] in german else "en"} for record in records]


def marked(index, key):
    """The body with its inline links, as in `TEXTS`."""
    [row] = index.sql("SELECT body FROM indexer.documents WHERE key = %s", [key])
    body = row["body"]
    for link in reversed(index.links(key, kind="inline")):
        start, end = link["start_offset"], link["end_offset"]
        assert body[start:end] == link["anchor"]
        body = f"{body[:start]}[{link['anchor']}|{link['key']}]{body[end:]}"
    return body


@pytest.mark.german
def test_titles_are_linked_where_an_editor_would(index, write_jsonl):
    crowded = "sackbut, bass sackbut, C++, C, Mercury"
    copies = [
        {"id": "z", "text": "\n \t" + records_of(TEXTS)[len(ENTRIES)]["text"], "language": "en"}
    ]
    copies.append(copies[0] | {"id": "a", "text": " " + copies[0]["text"].strip() + "\n"})
    others = [*copies, {"id": "crowded", "text": crowded, "language": "en"}]
    index.run(write_jsonl(records_of(TEXTS) + others), shard_size=5)
    assert [marked(index, f"t{n}") for n in range(len(TEXTS))] == TEXTS
    assert marked(index, "z").strip() == marked(index, "a").strip() == TEXTS[0]
    assert "[" not in marked(index, "sackbut") + marked(index, "planet")
    assert marked(index, "crowded").count("[") == 3
    inbound = index.links("bass", kind="inline", inbound=True)
    assert "t1" in [link["key"] for link in inbound]


def test_a_copy_has_its_own_offsets(index, tmp_path):
    text = "Größere pupils of the academy, who had saved for a long while, bought two sackbuts."
    rows = [("entry", "Sackbut", "An early trombone."), ("a", "", "\n " + text), ("b", "", text)]
    rows.append(("c", "", " \t\r\n\v\f" + text + " "))
    index.sql("CREATE TABLE public.pages (id text, title text, text text)")
    for row in rows:
        index.sql("INSERT INTO public.pages VALUES (%s, %s, %s)", row)
    index.run(query="TABLE public.pages", collection="pages", language="en")
    assert sum(row["duplicate_of"] is not None for row in index.sql("TABLE indexer.documents")) == 2
    for key in "abc":
        assert marked(index, key).strip() == text.replace("sackbuts", "[sackbuts|entry]")


def test_nights_keep_old_texts_linked(index, write_jsonl, monkeypatch):
    monkeypatch.setattr("indexer.stages.plan.MAX_DRIFT", 1e9)
    old = {"id": "old", "text": "They wrote on the contrabass sarrusophone in Zyx++ code."}
    reed = {"id": "reed", "title": "Sarrusophone", "text": "A reed instrument."}
    low = {"id": "low", "title": "Contrabass sarrusophone", "text": "The lowest."}
    code = {"id": "code", "title": "Zyx++", "text": "A language."}

    def night(*records, **options):
        index.run(write_jsonl([*generated(20), *records]), language="en", **options)
        marked(index, "old")
        return [link["anchor"] for link in index.links("old", kind="inline")]

    assert night(old, reed) == ["sarrusophone"]
    assert night(old, reed, low, code) == ["contrabass sarrusophone", "Zyx++"]
    edited = low | {"text": "Of brass."}
    assert night(old, reed, edited, code | {"title": "Zyx"}) == ["contrabass sarrusophone"]
    assert night(old, reed, code) == ["sarrusophone", "Zyx++"]
    assert night(old, code, until="neighbours") == ["Zyx++"]
    assert night(old | {"text": "So: " + old["text"]}, code, until="documents") == []


def test_no_link_outlives_a_document_that_became_a_copy(index, write_jsonl):
    first = {"id": "m", "title": "Sackbut", "text": "It is older than the sarrusophone. " * 3}
    other, copy = {"id": "s", "title": "Sarrusophone", "text": "No sackbut."}, first | {"id": "a"}
    assert index.run(write_jsonl([first, other]), language="en").links == 4
    index.run(write_jsonl([first, other, copy]), until="descriptors")
    assert index.run(write_jsonl([other, copy]), until="descriptors").links == 0
    assert not index.sql(
        "TABLE indexer.neighbours EXCEPT SELECT n.* FROM indexer.neighbours n "
        "JOIN indexer.documents ON id = neighbour_id"
    )


def test_rare_terms_lead_to_their_fullest_treatment(index, write_jsonl, monkeypatch):
    monkeypatch.setattr("indexer.stages.plan.MAX_DRIFT", 1e9)

    def night(news):
        index.run(write_jsonl([{"id": k, "text": text} for k, text in news.items()]), language="en")
        return {key for key in news if "Quarrendon|" in marked(index, key)}

    assert not night({key: text for key, text in NEWS.items() if key != "portrait"})
    assert night(NEWS) == {"report"}
    assert "of [Ottilie Quarrendon|portrait] lost" in marked(index, "report")
    index.block_anchor("ottilie quarrendon")
    assert not index.links("report", kind="inline")
    index.unblock_anchor("Ottilie  Quarrendon")
    assert night(NEWS | {"portrait": NEWS["portrait"] + " She won."}) == {"report"}
    assert not night(NEWS | {"portrait": NEWS["portrait"].replace("Quarrendon", "Smith")})


@pytest.mark.german
def test_a_german_anchor_takes_in_a_name_but_not_a_genitives_noun(index, write_jsonl):
    texts = {
        "home": "Ottilie Quarrendon segelt. Quarrendon hat eine Vorliebe: "
        "Quarrendon mag Katamarane.",
        "name": "Auf Katamarane setzt auch Ottilie Quarrendon.",
        "genitive": "Für Katamarane ist Quarrendons Vorliebe bekannt.",
    }
    index.run(
        write_jsonl([{"id": key, "text": text} for key, text in texts.items()]), language="de"
    )
    assert "auch [Ottilie Quarrendon|home]." in marked(index, "name")
    assert "ist [Quarrendons|home] Vorliebe" in marked(index, "genitive")


@pytest.mark.german
def test_blocks_hold_at_once_and_until_they_are_lifted(index, url, write_jsonl):
    def command(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--db", url], catch_exceptions=False)
        return json.loads(result.stdout or "null")

    def texts():
        return [marked(index, f"t{n}") for n in range(len(TEXTS))]

    source = write_jsonl(records_of(TEXTS))
    index.run(source)
    assert "planet" in [link["key"] for link in index.links("t6", kind="related")]
    command("block", "anchor", "Bass Sackbuts", "c")
    command("block", "target", "planet")
    expected = list(TEXTS)
    expected[1] = "He plays the bass sackbut in a band."
    expected[4] = "Our compiler reads [C++|cpp] and also C, but not C#."
    expected[6] = "The orbit of Mercury puzzled them at each perihelion."
    assert texts() == expected
    summary = index.run(source, rebuild=True, preset="default")
    assert texts() == expected
    assert summary.links == len(index.sql("TABLE indexer.links"))
    assert command("links", "planet", "--inbound", "--format", "json") == []
    assert [tuple(row.values()) for row in command("block", "list", "--format", "json")] == [
        ("anchor", "bass sackbuts", None),
        ("anchor", "c", None),
        ("target", "planet", "archive"),
    ]
    for refused, message in [
        (lambda: index.block_target("planit"), "did you mean 'planet'"),
        (lambda: index.block_anchor("++"), "a word or a short phrase"),
        (lambda: index.unblock_target("metal"), "is not blocked"),
        (lambda: index.links("t0", kind="inlin"), "inline or related"),
    ]:
        with pytest.raises(UsageError, match=message):
            refused()
    command("unblock", "anchor", "C", "bass sackbuts")
    command("unblock", "target", "planet")
    assert texts() == TEXTS
    assert index.block_list() == []
