"""The pages of a TIFF, JPEG or PNG file, as a desktop viewer shows them."""

import math
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from itertools import count

from PIL import Image, ImageFile, ImageOps
from PIL.ExifTags import Base as Tag
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from . import limits

_READERS: dict[str, Callable[[BytesIO], ImageFile.ImageFile]] = {
    "image/tiff": TiffImageFile,
    "image/jpeg": JpegImageFile,
    "image/png": PngImageFile,
}
_THUMBNAIL_OR_MASK = 0b101  # Bits of a TIFF's NewSubfileType.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_STRIP = 256


class Pages:
    """The pages of an image file. Making one reads the headers alone, and refuses a file that is past the limits.

    Only a TIFF has more than one page. The further pictures of a phone's JPEG are previews and depth maps.
    """

    def __init__(self, content: bytes, media_type: str) -> None:
        self._file = _READERS[media_type](BytesIO(content))
        self._frames = _tiff_pages(self._file) if isinstance(self._file, TiffImageFile) else {0: self._file.size}
        limits.check_pixels(self._frames.values())

    def __len__(self) -> int:
        return len(self._frames)

    def picture(self, index: int, least: int) -> Image.Image:
        """Decode a page in "L" or "RGB".

        A large one is reduced by a whole factor, to at least `least` pixels a side.
        """
        frame = self._file
        frame.seek(list(self._frames)[index])
        frame.draft(None, (least, least))
        return as_shown(frame, least)


def _tiff_pages(file: TiffImageFile) -> dict[int, tuple[int, int]]:
    """Return the size of each frame that is a page, by its number."""
    pages, others = dict[int, tuple[int, int]](), dict[int, tuple[int, int]]()
    try:
        for number in count():
            file.seek(number)
            lesser = (
                file.tag_v2.get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK or file.tag_v2.get(Tag.SubfileType) == 2
            )
            (others if lesser else pages)[number] = file.size
            if max(len(pages), len(others)) > limits.MAX_PAGES:
                raise limits.over_limit(f"{limits.MAX_PAGES} pages")
    except EOFError:
        pass
    return pages or others


def as_shown(frame: Image.Image, least: int) -> Image.Image:
    """Return a frame as a viewer shows it: on white, in 8 bits of sRGB, with square dots, and turned as it asks."""
    tall = _dot_height(frame)
    if isinstance(frame, TiffImageFile) and frame.tag_v2.get(Tag.Orientation) in (5, 6, 7, 8):
        tall = 1 / tall  # Pillow turns a TIFF as it loads it.
    frame.load()
    picture = _in_srgb(_reduced(frame, max(1, min(frame.size) // least)), frame.info.get("icc_profile"))
    if abs(tall - 1) > 0.01:
        across, down = picture.width * max(1, 1 / tall), picture.height * max(1, tall)
        shrink = min(1, math.sqrt(limits.MAX_MEGAPIXELS * 10**6 / (across * down)))
        picture = picture.resize((round(across * shrink) or 1, round(down * shrink) or 1), Image.Resampling.BICUBIC)
    turn = _upright(frame)
    return picture if turn is None else picture.transpose(turn)


def _upright(frame: Image.Image) -> Image.Transpose | None:
    """Return the turn that a picture's EXIF data asks for. If the data is broken there is none, as in a viewer."""
    with suppress(SyntaxError, ValueError, TypeError, OSError):
        return _UPRIGHT.get(frame.getexif().get(Tag.Orientation, 1))
    return None


def _dot_height(frame: Image.Image) -> float:
    """Return a dot's height over its width: about 2 in a standard fax, of 204 by 98 dots an inch. Any unit will do."""
    if isinstance(frame, TiffImageFile):  # Its `info` keeps what earlier pages had.
        across, down = frame.tag_v2.get(Tag.XResolution, 0), frame.tag_v2.get(Tag.YResolution, 0)
    else:
        across, down = next((frame.info[key] for key in ("jfif_density", "dpi", "aspect") if key in frame.info), (1, 1))
    ratio = float(across) / float(down) if float(down) > 0 else 1
    return ratio if 1 / 4.5 < ratio < 4.5 else 1


def _reduced(frame: Image.Image, factor: int) -> Image.Image:
    """Reduce a frame to "L", "RGB" or "CMYK" on white, a strip at a time, so that it is never copied whole."""
    white, rows = _white(frame), max(1, _STRIP * 8192 // frame.width // factor) * factor
    whole = None
    for top in range(0, frame.height, rows):
        strip = _opaque(frame.crop((0, top, frame.width, min(top + rows, frame.height))), white).reduce(factor)
        whole = whole or Image.new(strip.mode, (strip.width, math.ceil(frame.height / factor)))
        whole.paste(strip, (0, top // factor))
    assert whole is not None
    negative = white and isinstance(frame, TiffImageFile) and frame.tag_v2.get(Tag.PhotometricInterpretation) == 0
    return ImageOps.invert(whole) if negative else whole  # Pillow obeys white-is-zero only up to 8 bits.


def _white(frame: Image.Image) -> float:
    """Return the level of white in a grey picture of more than 8 bits, which may use only 8 or 12.

    Otherwise return 0.
    """
    if not frame.mode.startswith(("I", "F")):
        return 0
    lightest = float((frame.convert("I") if frame.mode == "I;16B" else frame).getextrema()[1])  # type: ignore[arg-type]
    return next((white for white in (1, 255, 4095, 65535) if lightest <= white), lightest)


def _opaque(strip: Image.Image, white: float) -> Image.Image:
    if white:
        return strip.convert("F").point(lambda level: level * (255 / white) + 0.5).convert("L")
    mode = "L" if strip.mode in ("1", "L", "LA") else "CMYK" if strip.mode == "CMYK" else "RGB"
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    return strip.convert(mode)


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply a colour profile. A broken one, or one for another kind of picture, is ignored, as viewers do."""
    if profile:
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            shown = ImageCms.profileToProfile(
                picture, BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
            return shown or picture
    return picture.convert("RGB") if picture.mode == "CMYK" else picture
