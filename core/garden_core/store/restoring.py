"""Put retired memories back: retire them again from the files as they were then, and apply the reverse."""

from collections import Counter
from collections.abc import Sequence

from garden_core.errors import GardenError
from garden_core.formats import Format
from garden_core.formats.blocks import ends_like_a_label
from garden_core.memory import Memory
from garden_core.store.census import Grave, find_again
from garden_core.store.ledger import Ledger
from garden_core.store.patch import Patch, lines_of
from garden_core.store.reader import parse
from garden_core.store.workspace import Workspace


def restore(
    files: Workspace, ledger: Ledger, format: Format, retired: Sequence[tuple[Memory, Grave]]
) -> None:
    """These were all retired by one entry. Failing their old places, they go where the format says."""
    memory, grave = retired[0]
    then = {patch.file: patch.before for patch in ledger.patches(grave.entry or 0)}
    owner = grave.owner(format)
    memories = [grave.memory for _, grave in retired]
    try:
        _reverse(files, owner, memories, _retirement(Workspace(ledger.root, then.get), owner, memories))
    except GardenError:
        if len(retired) == 1:
            owner.revive(files, memory, "".join(lines_of(then.get(memory.file))))
        else:
            restore(files, ledger, format, retired[len(retired) // 2 :])
            restore(files, ledger, format, retired[: len(retired) // 2])


def _retirement(replay: Workspace, format: Format, memories: Sequence[Memory]) -> list[Patch]:
    present = [m for file in {m.file for m in memories} for m in parse(format, file, replay.text(file))]
    for memory in sorted(find_again(present, memories), key=lambda memory: -memory.line):
        format.retire(replay, memory)
    format.reindex(replay, replay.changed())
    return replay.patches()


def _reverse(files: Workspace, format: Format, memories: Sequence[Memory], patches: list[Patch]) -> None:
    """Changes nothing unless exactly these memories come back."""
    merged = {patch.file: patch.reversed().onto(files.data(patch.file)) for patch in patches}
    homes = {memory.file for memory in memories}
    before = Counter(m.text for file in homes for m in parse(format, file, files.text(file)))
    after = Counter(m.text for file in homes for m in parse(format, file, "".join(lines_of(merged[file]))))
    if after - before != Counter(m.text for m in memories) or not all(map(ends_like_a_label, before - after)):
        raise GardenError("Their old places have changed too much.")
    for file, data in merged.items():
        files.put(file, data)
