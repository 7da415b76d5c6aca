"""An uploaded picture, as a profile's icon."""

from io import BytesIO

from seed_agents.protocol.errors import Refusal
from seed_agents.server.tools.images import FORMATS, MAX_PIXELS

SIDE = 256


def as_icon(upload: bytes) -> bytes:
    """A small square PNG. It is drawn anew, so that a photo's place and camera are not published."""
    from PIL import Image, ImageOps

    try:
        image = Image.open(BytesIO(upload), formats=FORMATS)
        image.draft("RGB", (SIDE, SIDE))
        if image.width * image.height > MAX_PIXELS:
            raise Refusal(f"The icon has more than {MAX_PIXELS // 1_000_000} megapixels.")
        side = min(SIDE, *image.size)
        icon = ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), (side, side))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Refusal("The icon must be a PNG, JPEG, GIF or WebP picture.") from None
    icon.info.clear()
    icon.save(encoded := BytesIO(), "PNG")
    return encoded.getvalue()
