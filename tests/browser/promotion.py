"""A kiosk with prizes, and pools whose draws are certain."""

import csv

from browser import wait_for
from shop import Shop

MARKUP = "<img src=x onerror=alert(1)> & <b>tea</b>"

SHOW = f"""
stage = {{ size = (640, 480); }};
prizes = {{
  sure = (
    {{ name = "coffee"; label = "A free coffee"; stock = 200; per_day = 40; scene = "result"; }},
    {{ name = "sorry"; label = "Sorry"; weight = 0.000000001; scene = "result"; }}
  );
  never = ({{ name = "nothing"; label = "Try again"; scene = "result"; }});
  odd = (
    {{ name = "tea"; label = "{MARKUP}"; stock = 1; weight = 999999999; scene = "result"; }},
    {{ name = "pen"; label = "A pen"; stock = 50; weight = 1; scene = "result"; }},
    {{ name = "none"; label = "Not today"; weight = 3; scene = "result"; }}
  );
}};
scenes = {{
  play = {{}};
  result = {{ layers = ({{ sprite = {{ qr = "{{prize_code}}"; size = (240, 240); }}; }}); }};
}};
"""


class Promotion(Shop):
    show = SHOW

    def wins(self) -> dict[str, dict[str, str]]:
        rows = csv.DictReader(self.prizes("export").removeprefix("\ufeff").splitlines())
        return {row["code"]: row for row in rows}

    def win(self, pool: str) -> str:
        """Returns the code, once it has been on the screen."""
        before = self.wins()
        self.ctl("send", f"draw {pool}")
        return wait_for("a win", lambda: next(
            (code for code, row in self.wins().items()
             if code not in before and row["shown"] == "yes"), None))
