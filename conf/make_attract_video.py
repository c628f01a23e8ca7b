#!/usr/bin/python3
"""Makes gallery/art/attract.mp4 from the gallery's own pots. Needs ffmpeg, rsvg-convert and PIL."""

import io
import math
import random
import re
import subprocess
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter

ART = Path(__file__).parent / "gallery/art"
POTS = ("amphora-blue", "teapot-amber", "bottle-celadon", "amphora-red", "moon-jar-blue",
        "jug-amber", "amphora-turquoise")
WIDTH, HEIGHT, FPS, SECONDS = 1280, 720, 30, 14
FOOT = 0.87  # how far down its picture a pot stands
MOTES = 46


def load_pot(name: str) -> Image.Image:
    """Without its backdrop, and with its reflection in the floor."""
    markup = (ART / f"{name}.svg").read_text()
    markup = re.sub(r'<rect[^>]*width="600"[^>]*/>', "", markup, count=2)
    png = subprocess.check_output(["rsvg-convert"], input=markup.encode())
    pot = Image.open(io.BytesIO(png)).convert("RGBA")
    foot = round(pot.height * FOOT)
    mirror = pot.crop((0, foot - 220, pot.width, foot)).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    fade = Image.linear_gradient("L").resize(mirror.size).point(lambda y: (255 - y) ** 2 // 800)
    mirror.putalpha(ImageChops.multiply(mirror.getchannel("A"), fade))
    whole = Image.new("RGBA", (pot.width, foot + mirror.height))
    whole.paste(mirror.filter(ImageFilter.GaussianBlur(3)), (0, foot))
    whole.alpha_composite(pot)
    return whole


def paint_room() -> Image.Image:
    room = Image.new("RGB", (WIDTH, HEIGHT), "#0f131b")
    pen = ImageDraw.Draw(room)
    pen.ellipse((40, 40, 1240, 620), "#222a39")
    pen.polygon(((570, -80), (710, -80), (900, 560), (380, 560)), "#4a453f")
    pen.ellipse((300, 490, 980, 620), "#7a6443")
    return room.filter(ImageFilter.GaussianBlur(60))


def paint_frame(room: Image.Image, pots: list[Image.Image], share: float) -> Image.Image:
    """The ring turns once in the loop, and lingers as each pot comes into the light."""
    frame = room.copy()
    steps = share * len(pots)
    steps -= 0.8 * math.sin(math.tau * steps) / math.tau
    angles = [math.tau * (index - steps) / len(pots) for index in range(len(pots))]
    for angle, pot in sorted(zip(angles, pots), key=lambda pair: math.cos(pair[0])):
        near = (1 + math.cos(angle)) / 2
        scale = 0.30 / (1 - 0.66 * near)
        left = WIDTH / 2 + scale * (950 * math.sin(angle) - pot.width / 2)
        top = 330 + scale * (255 - pot.width * FOOT)
        x, y = math.floor(left), math.floor(top)
        size = (math.ceil(pot.width * scale) + 1, math.ceil(pot.height * scale) + 1)
        source = pot.reduce(2) if scale < 0.6 else pot
        step = source.width / pot.width / scale
        placed = source.transform(size, Image.Transform.AFFINE,
                                  (step, 0, (x - left) * step, 0, step, (y - top) * step),
                                  Image.Resampling.BILINEAR)
        frame.paste(ImageEnhance.Brightness(placed).enhance(0.3 + 0.72 * near**3), (x, y), placed)
    pen, chance = ImageDraw.Draw(frame, "RGBA"), random.Random(1)
    for _ in range(MOTES):
        age, across = (share + chance.random()) % 1, chance.uniform(-1, 1)
        mote = (WIDTH / 2 + across * (260 - 160 * age) + 14 * math.sin(9 * age), 560 * (1 - age))
        pen.ellipse((*mote, mote[0] + 3, mote[1] + 3),
                    (255, 220, 150, round(130 * math.sin(math.pi * age))))
    return frame


def main() -> None:
    room, pots = paint_room(), [load_pot(name) for name in POTS]
    command = (f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {FPS} -i - "
               "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p -c:v libx264 "
               "-preset fast -crf 27 -aq-mode 3 -movflags faststart")
    with subprocess.Popen([*command.split(), ART / "attract.mp4"], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for frame in range(FPS * SECONDS):
            ffmpeg.stdin.write(paint_frame(room, pots, frame / (FPS * SECONDS)).tobytes())


if __name__ == "__main__":
    main()
