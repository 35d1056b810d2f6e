"""The colours of maps and charts, light and dark."""

LIGHT = {"paper": "#fff", "ink": "#1c2128", "edge": "#2f6aa8", "faint": "#8b949e"}
DARK = {"paper": "#14171c", "ink": "#e3e7ec", "edge": "#7fb2e8", "faint": "#929ca8"}
_IF_DARK = "@media (prefers-color-scheme:dark)"


def for_page(selector: str, rules: str) -> str:
    """`rules` name the colours as `%(ink)s`. A page may set them, as `--map-ink` and so on."""
    light, dark = (
        ";".join(f"--own-{name}:var(--map-{name},{colour})" for name, colour in colours.items())
        for colours in (LIGHT, DARK)
    )
    rules %= {name: f"var(--own-{name})" for name in LIGHT}
    return f"{selector}{{{light}}}\n{_IF_DARK}{{{selector}{{{dark}}}}}\n{rules}"


def for_file(rules: str) -> str:
    """The same without variables, which drawing programs do not know."""
    return f"{rules % LIGHT}{_IF_DARK}{{\n{rules % DARK}}}\n"
