"""Commit some files by writing git's objects directly.

The `git` program runs what a repository's hooks and config name (filters, signers, monitors), and a memory
folder may come from a stranger. Nothing here starts a process.
"""

import time
from collections.abc import Sequence
from pathlib import Path

from dulwich.errors import FileFormatException, NotGitRepository
from dulwich.file import FileLocked
from dulwich.index import cleanup_mode, index_entry_from_stat, locked_index
from dulwich.object_store import commit_tree_changes, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, Tree
from dulwich.refs import HEADREF
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

from garden_core.errors import GardenError
from garden_core.places import locate

_AUTHOR = b"Memory Garden <garden@localhost>"
_UNUSABLE = (
    FileFormatException,
    NotGitRepository,
    UnsupportedExtension,
    UnsupportedVersion,
    KeyError,
    ValueError,
)


def commit(root: Path, files: Sequence[str], message: str) -> None:
    """Whatever else is staged or changed stays so. A folder that is no repository needs no commit."""
    control = root / ".git"
    if not files or not control.exists():
        return
    links = (path for path in (control, *control.rglob("*")) if path.is_symlink())
    if control.is_file() or (control / "commondir").exists() or any(p.parent.name != "hooks" for p in links):
        raise GardenError(f"{control} leads elsewhere, so the edit cannot be committed. Open a full clone.")
    try:
        with Repo(root) as repo:
            _commit(repo, root, files, message)
    except FileLocked as error:
        raise GardenError(f"git is busy in {root}. Try again, or remove a stale .git/index.lock.") from error
    except _UNUSABLE as error:
        raise GardenError(f"The repository in {root} cannot be used: {error!r}. Run `git fsck`.") from error


def _commit(repo: Repo, root: Path, files: Sequence[str], message: str) -> None:
    store = repo.object_store
    _, head = repo.refs.follow(HEADREF)
    parent = store[head] if head else None
    old_tree = parent.tree if isinstance(parent, Commit) else None
    committed = {entry.path: entry.sha for entry in iter_tree_contents(store, old_tree)}
    paths = {path.relative_to(root).as_posix().encode(): path for path in (locate(root, f) for f in files)}
    blobs = {name: Blob.from_string(path.read_bytes()) for name, path in paths.items() if path.exists()}
    changes: list[tuple[bytes, int | None, ObjectID | None]] = [
        (name, None, None) for name in paths if name in committed and name not in blobs
    ]
    for name, blob in blobs.items():
        if committed.get(name) != blob.id:
            store.add_object(blob)
            changes.append((name, cleanup_mode(paths[name].stat().st_mode), blob.id))
    if not changes:
        return
    new = Commit()
    new.tree = commit_tree_changes(store, old_tree or Tree(), changes)
    new.parents = [head] if head else []
    new.author = new.committer = _AUTHOR
    new.author_time = new.commit_time = int(time.time())
    new.author_timezone = new.commit_timezone = 0
    new.message = f"{message}\n".encode()
    store.add_object(new)
    with locked_index(repo.index_path()) as index:
        for name, _, blob_id in changes:
            if blob_id:
                index[name] = index_entry_from_stat(paths[name].stat(), blob_id)
            elif name in index:
                del index[name]
        if not repo.refs.set_if_equals(HEADREF, head, new.id):
            raise GardenError(f"Another program committed in {root} at the same moment. Try again.")
