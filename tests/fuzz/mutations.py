"""Small changes to a valid input, which reach much further into a parser than noise does."""

from copy import deepcopy

PIECES = [
    *"\0\t\n\r \"'#$%&*-./0:<>?@[\\]^_`{|}~=!(),\x85\xa0\xb2\xdf\u0130\u0663\u2028\u2100\ufeff\U0001f331",
    *("\r\n", "//", "..", "%00", "%ff", "xn--", "```", "---\n", "<!--", "\\ud800", "1e999", "NaN", "9" * 30),
    *("9" * 5000, "[" * 1500, '{"a":' * 1500),
]
VALUES = [
    None,
    True,
    0,
    -1,
    2**31,
    2**53,
    2**63 - 1,
    -(2**63),
    0.5,
    1e308,
    "",
    b"",
    [],
    {},
    [[]],
    [None],
    [{}],
]


def mutated(value, dice):
    """`dice` is a `random.Random`."""
    if isinstance(value, dict):
        value = deepcopy(value)
        for _ in range(dice.randint(1, 3)):
            _change_a_part(value, dice)
        return value
    for _ in range(dice.randint(1, 4)):
        value = _spliced(value, dice)
    return value


def swollen(value, dice, size):
    """With one short piece repeated to about `size`, in the same place for the same dice."""
    if isinstance(value, dict):
        value = deepcopy(value)
        holder, key = dice.choice([place for place in _places(value) if _can_swell(*place)])
        holder[key] = swollen(holder[key], dice, size)
        return value
    at = dice.randrange(len(value))
    piece = value[at : at + dice.randint(1, 4)]
    if isinstance(value, list):
        return piece * (size // 20)
    piece = dice.choice([piece, _piece_for(value, dice), piece + _piece_for(value, dice)])[:8]
    return value[:at] + piece * (size // len(piece)) + dice.choice([value[at:], value[:1]])


def _can_swell(holder, key):
    return isinstance(holder[key], str | bytes | list) and len(holder[key]) > 0


def _piece_for(text, dice):
    piece = dice.choice(PIECES)
    return piece if isinstance(text, str) else dice.choice([piece.encode(), dice.randbytes(1)])


def _spliced(text, dice):
    at, source = dice.randint(0, len(text)), dice.randint(0, len(text))
    piece = dice.choice([text[:0], text[source : source + 8], _piece_for(text, dice), _piece_for(text, dice)])
    return text[:at] + piece + text[at + dice.choice([0, 0, 1, 4, len(text)]) :]


def _change_a_part(whole, dice):
    if not (places := list(_places(whole))):
        return
    holder, key = dice.choice(places)
    donor, donated = dice.choice(places)
    way = dice.randrange(5)
    if way == 0:
        del holder[key]
    elif way < 3 and isinstance(holder[key], str | bytes):
        holder[key] = _spliced(holder[key], dice)
    else:
        holder[key] = deepcopy(donor[donated] if way == 3 else dice.choice(VALUES))


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
