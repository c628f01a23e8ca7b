"""Pillow and ImageMagick as a second opinion on pictures.

reference.py make DIR             writes a small picture of each kind
reference.py decode DIR FILE...   writes each file's frames to DIR/0, DIR/1...

A frame is its width, height and milliseconds as 32-bit numbers, then premultiplied BGRA. A FILE
may be an atlas, and may end in @WxH to shrink it.
"""

import json
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageOps, ImageSequence

Frame = tuple[Image.Image, int]
EXIF_ORIENTATION = 0x0112


def make_stills(folder: Path) -> None:
    ramp = Image.linear_gradient("L")
    bands = [ramp, ramp.rotate(90), Image.radial_gradient("L"), ramp.rotate(180)]
    clear = Image.merge("RGBA", bands).resize((72, 40))
    ImageDraw.Draw(clear).rectangle((3, 3, 20, 9), "red")
    solid = clear.convert("RGB")
    for mode in ("1", "L", "LA", "P", "RGB", "RGBA"):
        clear.convert(mode).save(folder / f"{mode}.png")
    solid.save(folder / "keyed.png", transparency=(255, 0, 0))
    for mode in ("L", "RGB", "CMYK"):
        solid.convert(mode).save(folder / f"{mode}.jpg")
    solid.save(folder / "progressive.jpg", progressive=True)
    solid.save(folder / "really-a-jpeg.png", "JPEG")
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif.endian = "<>"[orientation % 2]  # type: ignore[attr-defined]
        exif[EXIF_ORIENTATION] = orientation
        solid.save(folder / f"turned-{orientation}.jpg", exif=exif)
    solid.save(folder / "interlaced.gif", interlace=True)
    solid.save(folder / "lossy.webp")
    clear.save(folder / "clear.webp", lossless=True)


def make_animations(folder: Path) -> None:
    frames = [Image.new("RGBA", (24, 16)) for _ in range(4)]
    for index, (frame, color) in enumerate(zip(frames, ("red", "lime", "blue", "gold"))):
        ImageDraw.Draw(frame).ellipse((index * 4, 2, index * 4 + 9, 12), color)
    rest: dict[str, Any] = {"save_all": True, "append_images": frames[1:],
                            "duration": [30, 250, 70, 100]}
    frames[0].save(folder / "moving.webp", lossless=True, **rest)
    frames[0].save(folder / "with-poster.png", default_image=True, **rest)
    for disposal in range(3):
        frames[0].save(folder / f"moving-{disposal}.gif", disposal=disposal + 1, **rest)
        frames[0].save(folder / f"moving-{disposal}.png", disposal=disposal, blend=1, **rest)


def as_rgba(image: Image.Image) -> Image.Image:
    if not image.mode.startswith("I"):
        return image.convert("RGBA")
    # Pillow clips 16-bit grey instead of scaling it.
    key = image.info.get("transparency")
    result = Image.new("RGBA", image.size)
    pixels: Any = [(round(v / 257),) * 3 + (0 if v == key else 255,) for v in image.getdata()]
    result.putdata(pixels)
    return result


def picture_frames(path: Path) -> Iterator[Frame]:
    with Image.open(path) as image:
        for index, frame in enumerate(ImageSequence.Iterator(image)):
            upright = as_rgba(ImageOps.exif_transpose(frame))
            if index > 0 or not image.info.get("default_image"):
                yield upright, round(frame.info.get("duration", 0))


def gif_frames(path: Path) -> Iterator[Frame]:
    """Pillow disposes to the background colour, where browsers and ImageMagick clear."""
    pixels = subprocess.check_output(["convert", path, "-coalesce", "-depth", "8", "rgba:-"])
    for index, (frame, milliseconds) in enumerate(picture_frames(path)):
        start = index * frame.width * frame.height * 4
        yield Image.frombytes("RGBA", frame.size, pixels[start:]), milliseconds


def atlas_frames(path: Path) -> Iterator[Frame]:
    atlas = json.loads(path.read_bytes())
    sheet = Image.open(path.with_suffix(".png")).convert("RGBA")
    entries = atlas["frames"]
    for entry in entries.values() if isinstance(entries, dict) else entries:
        x, y, width, height = (entry["frame"][key] for key in "xywh")
        if entry["rotated"]:
            part = sheet.crop((x, y, x + height, y + width)).rotate(90, expand=True)
        else:
            part = sheet.crop((x, y, x + width, y + height))
        frame = Image.new("RGBA", (entry["sourceSize"]["w"], entry["sourceSize"]["h"]))
        frame.paste(part, (entry["spriteSourceSize"]["x"], entry["spriteSourceSize"]["y"]))
        yield frame, entry.get("duration", 0)


def decode(name: str) -> bytes:
    file, _, size = name.partition("@")
    read = {".json": atlas_frames, ".gif": gif_frames}.get(Path(file).suffix, picture_frames)
    result = b""
    for frame, milliseconds in read(Path(file)):
        frame = frame.convert("RGBa")
        if size:
            width, height = map(int, size.split("x"))
            frame = frame.resize((width, height), Image.BICUBIC)
        result += struct.pack("=3i", *frame.size, milliseconds) + frame.tobytes("raw", "BGRa")
    return result


def main(verb: str, *names: str) -> None:
    if verb == "make":
        make_stills(Path(names[0]))
        make_animations(Path(names[0]))
        return
    folder, *files = names
    for index, name in enumerate(files):
        Path(folder, str(index)).write_bytes(decode(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
