import io
import json
from datetime import date
from email.message import EmailMessage

import pytest

from indexer.sources.formats import mbox
from tests.sources.formats.reading import body, document, outcome, refusal


def test_a_message_with_alternatives_and_an_attachment():
    message = EmailMessage()
    message["Subject"], message["From"] = "Grüße", "office@example.org"
    message["Date"] = "Fri, 01 Mar 2024 23:30:00 -0500"
    message.set_content("Süßer Honig", charset="iso-8859-15", cte="quoted-printable")
    message.add_alternative("<p>Other</p>", subtype="html")
    message.add_attachment("Attached", filename="a.txt")
    found = document("a.eml", message.as_bytes())
    assert (found.title, found.body.decode()) == ("Grüße", "Süßer Honig")
    assert found.published == date(2024, 3, 1)
    assert json.loads(found.metadata) == {"from": "office@example.org"}


def test_html_only():
    assert body("a.eml", "To: a\nContent-Type: text/html\n\n<p>One<p>Two") == "One\n\nTwo"


@pytest.mark.parametrize(
    "charset", ["", "; charset=utf-8", "; charset=x-odd", "; charset=ISO-8859-1"]
)
def test_wrong_headers_cost_nothing(charset):
    text = "Die Königin kostet „nur“ 20 €, größere Völker mehr."
    head = (
        f'From: "<@\nTo: a:;b@\nDate: never\nSubject: Käse\nContent-Type: text/plain{charset}\n\n'
    )
    assert body("a.eml", (head + text).encode("cp1252")) == text


def test_messages_without_readable_text():
    assert "attachments" in outcome("a.eml", "To: a\nContent-Type: image/png\n\nAAAA").problem
    assert "encrypted" in refusal("a.eml", "To: a\nContent-Type: multipart/encrypted\n\n")
    assert "no e-mail headers" in refusal("a.eml", "Just text")


def split(*messages, newline="\n", limit=1000):
    text = "".join(f"From a@example.org Mon Jan  1 10:00:00 2024\n{one}\n\n" for one in messages)
    return dict(mbox.messages(io.BytesIO(text.replace("\n", newline).encode()), limit))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_separators_split_a_mailbox(newline):
    found = split("Message-Id:\n <a@b>\n\nHi\n\nFrom here on\n>From there", newline=newline)
    assert found == {"a@b": b"Message-Id:\n <a@b>\n\nHi\n\nFrom here on\nFrom there"}


def test_repeated_and_missing_ids():
    assert list(split("Message-ID: <a>\n\nOne", "Message-ID: <a>\n\nTwo")) == ["a", "a (2)"]
    _, second = split("Subject: x\n\nOne", "Subject: x\n\nTwo")
    assert list(split("Status: RO\nSubject: x\n\nTwo")) == [second]


def test_a_huge_message_is_cut_off_and_the_next_is_read():
    huge, small = split("To: a\n\n" + "line\n" * 10_000, "To: b\n\nHi").values()
    assert 1000 < len(huge) < 1010
    assert small == b"To: b\n\nHi"
