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
    if size < 1000:
        return counted(size, "byte")
    for unit, scale in (("kB", 10**3), ("MB", 10**6)):
        if round(size / scale, 1) < 1000:
            return f"{size / scale:.1f} {unit}"
    return f"{size / 10**9:,.1f} GB"


def duration(milliseconds: float) -> str:
    if milliseconds < 999.5:
        return f"{milliseconds:.0f} ms"
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f} s"
    minutes, seconds = divmod(round(milliseconds / 1000, 0), 60)
    return f"{minutes:.0f} min {seconds:.0f} s"


def short_number(number: int) -> str:
    for size, unit in ((1_000_000, "M"), (1000, "k")):
        if (rounded := float(f"{number:.3g}")) >= size:
            return f"{rounded / size:g}{unit}"
    return str(number)
