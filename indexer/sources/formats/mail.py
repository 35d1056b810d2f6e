"""One e-mail: its subject and its text, without attachments."""

import codecs
from contextlib import suppress
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import MIMEPart
from email.utils import parsedate_to_datetime

from indexer.sources.formats import html
from indexer.sources.formats.content import Content, UnreadableError, decode

_KEPT = ("from", "to", "cc", "message-id", "in-reply-to")
_HEADERS = HeaderRegistry()
for _name in *_KEPT, "date":  # The strict parsers fail on addresses that real mail has.
    _HEADERS.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_HEADERS)


def parse(data: bytes) -> Content:
    message = message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
    if not any(name in message for name in (*_KEPT, "date", "subject")):
        raise ValueError("no e-mail headers")
    body = _text(message.get_body(("plain",))).strip()
    body = body or html.fragment(_text(message.get_body(("html",)))).body
    kind = message.get_content_subtype()
    if kind == "encrypted" or "pkcs7-mime" in kind or body.startswith("-----BEGIN PGP MESSAGE"):
        raise UnreadableError("encrypted, or wrapped in S/MIME; save a decrypted copy")
    content = Content(body, heading=str(message.get("subject", "")).strip() or "(no subject)")
    content.metadata = {name: str(message[name]) for name in _KEPT if name in message}
    content.if_empty = "holds no text; attachments are not read"
    with suppress(ValueError, OverflowError):
        content.date = parsedate_to_datetime(str(message["date"])).isoformat()
    return content


def _text(part: MIMEPart | None) -> str:
    if part is None or not isinstance(data := part.get_payload(decode=True), bytes):
        return ""
    charset = part.get_content_charset("ascii")
    try:
        return data.decode("cp1252" if charset == "iso-8859-1" else charset)  # As mailers mean it.
    except LookupError, ValueError:  # The charset is missing or wrong.
        return decode(data)
