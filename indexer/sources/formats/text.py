"""Plain text."""

import re

from indexer.sources.formats.content import Content, clean, decode

# A first line marked with "#" or underlined; or a short one that stands alone and does not end
# like a sentence or a greeting.
_HEADING = re.compile(
    r"#+ +(.{1,150})\n|(?:[=*#-]{3,}\n)?(.{1,150})\n[=*#-]{3,} *\n|(\w.{0,149})(?<![.,;:\s])\s*\n\n"
)


def parse(data: bytes) -> Content:
    body = clean(decode(data))
    heading = _HEADING.match(body)
    return Content(body, heading="".join(heading.groups("")) if heading else "")
