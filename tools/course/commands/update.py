"""./course update: takes a new release into a git clone, and keeps the learner's work."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from course.base.console import CourseError, say
from course.base.paths import ROOT, shown
from course.base.system import tail
from course.catalog import progress

NO_CLONE = (
    "this copy is no git clone that follows a branch. Get the new release in a second folder, and "
    "copy your edited exercise.cu files, your headers and .course/progress.json into it."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Each exercise.cu that you edited stays as it is, byte for byte."


def run(*words: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", *words], cwd=ROOT, capture_output=True, check=False)


def git(*words: str | Path) -> str:
    done = run(*words)
    if done.returncode != 0:
        said = tail(os.fsdecode(done.stdout + done.stderr), 6)
        raise CourseError(f"nothing was updated, since git says:\n{said}")
    return os.fsdecode(done.stdout)


def listed(*words: str) -> set[str]:
    return set(git(*words, "-z").split("\0")) - {""}


def content(name: str, commit: str = "") -> bytes | None:
    """Of the learner's file, or of that in a commit."""
    if not commit:
        return (ROOT / name).read_bytes() if (ROOT / name).is_file() else None
    done = run("cat-file", "blob", f"{commit}:{name}")
    return done.stdout if done.returncode == 0 else None


def write(name: str, data: bytes) -> None:
    (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
    (ROOT / name).write_bytes(data)


def back_up(name: str, data: bytes) -> Path:
    return progress.back_up(data, *os.path.splitext(name.replace("/", "-")))


def merge(scratch: Path) -> None:
    """With commits of the learner's own, git keeps their side of each exercise whole."""
    (scratch / "attributes").write_text("exercise.cu merge=learner\n")
    settings = [f"core.attributesFile={scratch / 'attributes'}", "merge.learner.driver=true"]
    if run("var", "GIT_COMMITTER_IDENT").returncode != 0:
        settings += ["user.name=learner", "user.email=learner@localhost"]
    try:
        git(
            *(word for one in settings for word in ("-c", one)),
            "merge",
            "--ff",
            "--no-edit",
            "@{u}",
        )
    except BaseException:
        run("merge", "--abort")
        raise


def joined(mine: bytes, old: bytes | None, new: bytes | None, scratch: Path) -> bytes | None:
    """Both sets of changes to a file, unless they clash."""
    if old is None or new is None:
        return None
    for name, data in (("mine", mine), ("old", old), ("new", new)):
        (scratch / name).write_bytes(data)
    done = run("merge-file", "--stdout", *(scratch / name for name in ("mine", "old", "new")))
    return done.stdout if done.returncode == 0 else None


def main(_args: argparse.Namespace) -> int:
    if not (ROOT / ".git").exists() or run("rev-parse", "@{u}").returncode != 0:
        raise CourseError(NO_CLONE)
    if run("rev-parse", "MERGE_HEAD").returncode == 0 or git("ls-files", "--unmerged"):
        raise CourseError("git is in the middle of a merge: finish that, or `git merge --abort`")
    say("Fetching...")
    git("fetch")
    if git("rev-list", "HEAD..@{u}") == "":
        print("This is the latest release already.")
        return 0
    before = git("rev-parse", "HEAD").strip()
    staged = listed("diff", "--no-renames", "--name-only", "--cached")
    changed = listed("diff", "--no-renames", "--name-only", "HEAD") | staged
    renewed = listed("diff", "--no-renames", "--name-only", "HEAD...@{u}")
    # These are in git's way, so they are set aside. A backup holds each in the meantime.
    names = sorted(renewed & (changed | listed("ls-files", "--others")))
    mine = {name: data for name in names if (data := content(name)) is not None}
    backups = {
        name: back_up(name, data)
        for name, data in mine.items()
        if data not in (content(name, "HEAD"), content(name, "@{u}"))
    }
    for name in sorted(staged):  # A version that only git's index has.
        if (data := content(name, ":0")) not in (None, content(name), content(name, "@{u}")):
            copy = back_up(name, data or b"")
            print(f"What you had added to git of {name} is kept in {shown(copy)}")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            git("reset", "--quiet")
            for name in names:
                (ROOT / name).unlink(missing_ok=True)
                run("checkout", "HEAD", "--", name)
            merge(Path(scratch))
        except BaseException:
            for name, data in mine.items():
                write(name, data)
            raise
        for name, backup in backups.items():
            old, new = content(name, before), content(name, "HEAD")
            is_exercise = Path(name).name == "exercise.cu"
            kept = mine[name] if is_exercise else joined(mine[name], old, new, Path(scratch))
            if kept is None:
                print(f"{name} is now the release's. Your version is kept in {shown(backup)}")
                continue
            write(name, kept)
            backup.unlink()
            if is_exercise:
                change = "dropped or moved it" if new is None else "a new starter: `./course reset`"
                print(f"{name} stays yours. The release has {change}.")
    print("Updated. CHANGELOG.md says what you need to know.")
    return 0
