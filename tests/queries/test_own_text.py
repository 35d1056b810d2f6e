from tests.samples import generated


def test_a_documents_own_text_finds_it_before_others_with_the_same_words(index, write_jsonl):
    words = generated(1)[0]["text"].split()
    texts = {key: " ".join(words[turn:] + words[:turn]) for turn, key in enumerate("abc")}
    records = [{"id": key, "text": text} for key, text in texts.items()]
    index.run(write_jsonl(records + generated(20, seed=1)), language="en")
    for key, text in texts.items():
        keys = [row["key"] for row in index.similar(text=text, k=23)]
        assert keys[0] == key
        assert sorted(keys[:3]) == ["a", "b", "c"]
        assert len(set(keys)) == len(keys)
