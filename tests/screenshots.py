"""Pictures of the running app, on the demo: `make screenshots`.

Needs the fonts Fira Code and DejaVu (Debian: fonts-firacode, fonts-dejavu-core).
"""

import asyncio
import html
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import resvg_py
from rich.cells import cell_len

from garden_app.tui.app import GardenApp
from garden_core.demo import grow_demo
from garden_core.garden import Garden

SCENES = {
    "garden": ["1"],
    "memories": ["2", "s"],
    "echoes": ["3", "right"],
    "fade": ["4", "down", "down", "down", "down", *["right"] * 9],
    "review": ["5"],
    "reflect": ["6", "r"],
    "context": ["7", "slash", *"Does Marta know where the spare key is?", "enter", "down"],
}
_RUN = re.compile(
    r'<text class="([^"]*)" x="([\d.]+)" y="([\d.]+)" textLength="[\d.]+"([^>]*)>([^<]*)</text>'
)
_CELL = 12.2


def to_png(svg):
    """Each character is placed on its own, or one from a fallback font would push its line off the grid."""

    def place(run):
        x, placed = float(run[2]), []
        for character in html.unescape(run[5]):
            if not character.isspace():
                placed.append(
                    f'<text class="{run[1]}" x="{x:.1f}" y="{run[3]}">{html.escape(character)}</text>'
                )
            x += _CELL * cell_len(character)
        return "".join(placed)

    svg = _RUN.sub(place, svg).replace("font-family: arial", "font-family: DejaVu Sans")
    return bytes(resvg_py.svg_to_bytes(svg_string=svg))


async def shoot(root, into, size, suffix):
    garden = Garden(root)
    garden.review()
    app = GardenApp(lambda: garden)
    async with app.run_test(size=size) as pilot:
        await app.ready.wait()
        for name, keys in SCENES.items():
            await pilot.press(*keys)
            await app.waiting_keys.join()
            await app.workers.wait_for_complete()
            await pilot.pause(1)
            (into / f"{name}{suffix}.png").write_bytes(to_png(app.export_screenshot()))
        if not suffix:
            app.theme = "garden-light"
            await pilot.press("1")
            await pilot.pause(1)
            (into / "garden-light.png").write_bytes(to_png(app.export_screenshot()))
            app.theme = "garden"
            await pilot.pause()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        demo = Path(home).resolve() / "hollow-lane"
        grow_demo(demo, time.time())
        Garden(demo).reflect()
        os.environ |= dict.fromkeys(("HOME", "GARDEN_DATA_DIR", "GARDEN_CONFIG_DIR"), str(demo.parent))
        os.environ.pop("NO_COLOR", None)
        for size, suffix in (((160, 45), ""), ((80, 24), "-80x24")):
            asyncio.run(shoot(demo, Path(sys.argv[1]), size, suffix))
