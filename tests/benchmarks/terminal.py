"""A program in a pseudo-terminal, timed by the frames that reach the screen."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time

import psutil

from processes import Failed

COLUMNS, ROWS = 160, 45
DOWN, UP, RIGHT, LEFT = "\x1b[B", "\x1b[A", "\x1b[C", "\x1b[D"
WHOLE_SCREEN = rf"\x1b\[{ROWS};1H"
EMPTY_APP = (sys.executable, "-c", "from textual.app import App; App().run()")
EMPTY_LIST = (
    sys.executable,
    "-c",
    "from textual.app import App; from textual.widgets import OptionList\n"
    "class List(App):\n"
    "    def compose(self): yield OptionList(*map(str, range(100)))\n"
    "List().run()",
)
# A terminal that owns up to synchronised output is told where each frame ends.
_ASKS_FOR_SYNC, _HAS_SYNC, _FRAME_END = b"\x1b[?2026$p", b"\x1b[?2026;2$y", b"\x1b[?2026l"
# The two top rows and the footer change by themselves, so only the rows between them count.
_BODY_ROW = re.compile(rf"\x1b\[(?:{'|'.join(map(str, range(3, ROWS)))});\d+H".encode())
_STYLE = re.compile(r"\x1b\[[\d;]*m")
_QUIET_SECONDS = 0.05


class Terminal:
    def __init__(self, *command):
        self._screen, program_side = pty.openpty()
        termios.tcsetwinsize(program_side, (ROWS, COLUMNS))
        environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._drawn = b""
        self.started = time.perf_counter()
        sides = dict.fromkeys(("stdin", "stdout", "stderr"), program_side)
        self._child = subprocess.Popen(command, env=environment, start_new_session=True, **sides)
        self.process = psutil.Process(self._child.pid)
        os.close(program_side)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.kill()
        self._child.wait()
        os.close(self._screen)

    def type(self, keys):
        """What is drawn from now on is what `until` looks at."""
        self._drawn = b""
        os.write(self._screen, keys.encode())

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def until(self, pattern):
        """The moment at which this was drawn."""
        return self._wait(lambda: re.search(pattern, self._text(), re.S), None)

    def watch(self, seconds):
        """Keep reading, as a terminal would."""
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self._read(left)
        self._drawn = b""

    def press(self, key, patience):
        """Seconds from a key to the end of the first frame that it paints, or None."""
        for _ in range(20):  # until the key before has been drawn, if the app ever rests
            self._drawn = b""
            if not self._wait(self._painted, _QUIET_SECONDS):
                break
        start = time.perf_counter()
        self.type(key)
        painted = self._wait(self._painted, patience)
        return painted and painted - start

    def _wait(self, is_drawn, patience):
        moment = time.perf_counter()
        deadline = patience and moment + patience
        while not is_drawn():
            if not self._read(deadline and max(0, deadline - time.perf_counter())):
                return None
            moment = time.perf_counter()
        return moment

    def _painted(self):
        return _BODY_ROW.search(self._drawn, 0, max(0, self._drawn.rfind(_FRAME_END)))

    def _text(self):
        return _STYLE.sub("", self._drawn.decode(errors="replace"))

    def _read(self, timeout):
        if not select.select([self._screen], [], [], timeout)[0]:
            return False
        try:
            data = os.read(self._screen, 1 << 20)
            while select.select([self._screen], [], [], 0)[0]:
                data += os.read(self._screen, 1 << 20)
        except OSError:
            raise Failed(f"the app ended: {' '.join(self._text().split())[-200:]!r}") from None
        self._drawn += data
        if _ASKS_FOR_SYNC in data:
            os.write(self._screen, _HAS_SYNC)
        return True
