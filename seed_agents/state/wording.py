"""Numbers and short lines as people read them."""

UNTITLED_CHAT = "New chat"


def dotted(*parts: str | None) -> str:
    """Those that are not empty, on one line."""
    return " · ".join(filter(None, parts))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_size(size: int | None) -> str:
    if size is None:
        return ""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return counted(size, "byte")


def duration(milliseconds: float) -> str:
    if milliseconds < 1000:
        return f"{milliseconds:.0f} ms"
    minutes, seconds = divmod(milliseconds / 1000, 60)
    return f"{minutes:.0f} min {seconds:.0f} s" if minutes else f"{seconds:.1f} s"


def short_number(number: int) -> str:
    for size, unit in ((1_000_000, "M"), (1000, "k")):
        if (rounded := float(f"{number:.3g}")) >= size:
            return f"{rounded / size:g}{unit}"
    return str(number)
