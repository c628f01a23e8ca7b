"""Small shows with no text or SVG, so that every release's libraries draw them alike."""

import wave
from pathlib import Path

from PIL import Image

ART = ("backdrop.png", "red.png", "gold.png", "beep.wav")


def write_art(folder: Path) -> None:
    """A backdrop in which every row and column differs, sprites with soft edges, and a tone."""
    down = Image.linear_gradient("L").resize((800, 480))
    across = Image.linear_gradient("L").rotate(90).resize((800, 480))
    swirl = Image.effect_mandelbrot((800, 480), (-2, -1, 1, 1), 60)
    Image.merge("RGB", (across, down, swirl)).save(folder / "backdrop.png")
    for name, color in ("red", "#e22"), ("gold", "#fc3"):
        sprite = Image.new("RGBA", (120, 120), color)
        sprite.putalpha(Image.radial_gradient("L").resize((120, 120)).point(lambda v: 400 - 2 * v))
        sprite.save(folder / f"{name}.png")
    with wave.open(str(folder / "beep.wav"), "wb") as tone:
        tone.setparams((1, 1, 8000, 0, "NONE", ""))
        tone.writeframes(bytes([32] * 10 + [224] * 10) * 400)


def show(layers: str, top: str = "", scene: str = "") -> str:
    return f"""stage = {{ size = (800, 480); }};
counters = {{ red = 0; gold = 0; kept = 0; }};
{top}
scenes = {{ main = {{ {scene} layers = ({{ sprite = "backdrop.png"; }}, {layers}); }}; }};
"""


def buttons(top: str = "", scene: str = "") -> str:
    """Still. Red is at (0.25, 0.25) of the stage and gold at (0.75, 0.5)."""
    return show("""{ sprite = "red.png"; at = (200, 120); on_tap = "add red 1"; },
                   { sprite = "gold.png"; at = (600, 240); on_tap = "add gold 1"; }""", top, scene)


def mover(top: str = "") -> str:
    """Sprites that cross the screen and turn, and are at rest after two seconds."""
    return show("""{ sprite = "red.png"; at = (60, 60);
                     animate = { dx = ((0, 0), (2, 640)); dy = ((0, 0), (2, 300, "bounce")); }; },
                   { sprite = "gold.png"; at = (700, 100);
                     animate = { dx = ((0, 0), (1.5, -500)); scale = ((0, 2), (1.5, 1)); }; }""",
                top)


def restless(top: str = "") -> str:
    """Moves until the counter `kept` is 2, then rests in a known place."""
    return show("""{ states = {
          going = { sprite = "red.png"; every = (0.1, "if kept == 2 state resting");
                    animate = { dx = ((0, -300), (1, 300), (2, -300)); repeat = true; }; };
          resting = { sprite = "gold.png"; };
        }; }""", top)


RESTING = show('{ sprite = "gold.png"; }')

# Each `draw lucky` stores a win, and the picture stays the same.
LOTTERY = buttons("""prizes = { lucky = (
      { name = "coffee"; label = "Coffee"; weight = 1; stock = 5; },
      { name = "nothing"; label = "Nothing"; weight = 1; }); };""")

# One emitter, two packets: the second is born on top of the first, and each names itself.
PACKETS = show("""{ at = (400, 240); start = "first";
      states = { first = { duration = 0.1; on_enter = "spawn older"; on_end = "state second"; };
                 second = { on_enter = ("spawn newer", "set kept 1"); }; }; }""",
               """actors = {
      older = { sprite = "red.png"; on_tap = ("add red 1", "remove"); };
      newer = { sprite = "gold.png"; animate = { dx = 20; }; on_tap = ("add gold 1", "remove"); };
    };""")

BROKEN = 'stage = { size = (800, 480); };\nscenes = { main = {\n  backgruond = "red"; }; };\n'
