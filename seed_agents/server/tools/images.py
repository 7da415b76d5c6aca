"""Pictures, in a form that every provider takes. Every function blocks."""

import os
from io import BytesIO
from threading import Lock
from typing import BinaryIO, NamedTuple

from cachetools import TTLCache, cached

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
MEDIA_TYPES = tuple(f"image/{name.lower()}" for name in FORMATS)
LONGEST_SIDE = 1568
"""Providers scale down to about this anyway, and some refuse much more."""
LARGEST_AS_PNG = 1024 * 1024
MAX_PIXELS = 64_000_000
CACHED_BYTES = 24 * 1024 * 1024


class Picture(NamedTuple):
    data: bytes
    media_type: str


_recent: TTLCache[object, Picture | None] = TTLCache(
    CACHED_BYTES, 600, getsizeof=lambda picture: len(picture.data) if picture else 1024
)


def _version(file: BinaryIO) -> object:
    facts = os.fstat(file.fileno())
    return facts.st_dev, facts.st_ino, facts.st_size, facts.st_ctime_ns


def is_image(file: BinaryIO) -> bool:
    from PIL import Image

    try:
        Image.open(file, formats=FORMATS)
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    finally:
        file.seek(0)
    return True


@cached(_recent, _version, Lock())
def for_model(file: BinaryIO) -> Picture | None:
    """The picture upright, scaled down and without its metadata. None if it cannot be read."""
    from PIL import Image, ImageOps

    try:
        image = Image.open(file, formats=FORMATS)
        is_photo = image.format in ("JPEG", "MPO")
        # A JPEG can be decoded at a fraction of its size.
        image.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        if image.width * image.height > MAX_PIXELS:
            return None
        image = ImageOps.exif_transpose(image).convert("RGBA")
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    # On white, as most pages would show it: providers differ in what they put behind a clear pixel.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    if not is_photo:
        flat.save(lossless := BytesIO(), "PNG")
        if lossless.tell() <= LARGEST_AS_PNG:
            return Picture(lossless.getvalue(), "image/png")
    flat.save(lossy := BytesIO(), "JPEG", quality=85)
    return Picture(lossy.getvalue(), "image/jpeg")
