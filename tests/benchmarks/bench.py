"""What all sections share: the gardens, each made and scored when it is first needed."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import probes
import processes
from folders import grow
from garden_core.places import garden_cache
from table import Table

SLOW = 5
"""The patience, in time limits, of work that is done once for a whole garden."""


class Bench:
    def __init__(self, home, sentences, today, sizes, layouts, limit):
        self.home, self.sentences, self.today = home, sentences, today
        self.sizes, self.layouts = sorted(sizes), layouts
        self.small, self.large = self.sizes[0], self.sizes[-1]
        self.middle = self.sizes[len(self.sizes) // 2]
        self.table = Table(limit)
        self._plots, self._scored = {}, set()

    def plot(self, size, layout=None):
        name = f"{layout or self.layouts[0]}-{size}"
        if name not in self._plots:
            self._plots[name] = self.grow(name, self.sentences[:size], layout)
        return self._plots[name]

    def grow(self, name, sentences, layout=None):
        return grow(self.home / "gardens" / name, layout or self.layouts[0], sentences, self.today)

    def scored(self, sizes=None, layouts=None):
        """Each garden that could be scored. The smallest are reviewed too."""
        for size in dict.fromkeys(sizes or self.sizes):
            for layout in layouts or self.layouts:
                if (plot := self.plot(size, layout)) not in self._scored:
                    with self.table.measuring(f"scoring {plot}", SLOW):
                        probes.ask(probes.review if size == self.small else probes.settle, plot.root)
                        self._scored.add(plot)
                if plot in self._scored:
                    yield plot

    def forget(self, plot):
        """Drop all that was worked out from a garden, but for the models' answers."""
        shutil.rmtree(garden_cache(plot.root))
        self._scored.discard(plot)

    def warm(self, texts=()):
        """Load the models and encode these texts. Returns the encoder's name."""
        return probes.ask(probes.encode, self.grow("seed", self.sentences[-3:]).root, list(texts))

    @contextmanager
    def from_nothing(self):
        """With an empty cache and no worker, as on a first run after the models were downloaded."""
        processes.stop(worker=True)
        with (
            tempfile.TemporaryDirectory() as scratch,
            patch.dict(os.environ, GARDEN_CACHE_DIR=f"{scratch}/cache"),
        ):
            try:
                yield Path(scratch)
            finally:
                processes.stop(worker=True)
