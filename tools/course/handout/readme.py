"""The first page of a handout."""

from collections.abc import Sequence

from course.catalog.lessons import Lesson

PAGE = """# CUDA Step by Step: your lessons

You need Linux, g++ 11 and Python 3.10, or later ones, and no GPU. [Set-up](docs/setup.md) also
covers a Mac and Windows. The first command fetches the rest into this folder.

| Lesson | Write your answer in |
|---|---|
{rows}

Read a lesson's page, then do its [exercise](docs/exercises.md). The task is at the top of the file.

```sh
./course list     # the lessons, and your progress
./course run      # run each lesson's program
./course check    # check your first unsolved exercise
./course hint     # get one more hint for it
```

## How to submit

```sh
./course submit
```

That packs your exercises into `submission.zip`. Hand in that one file, where your teacher asks for
it. After a change, run the command again and hand in the new file.

[About the whole course](ABOUT.md)
"""


def readme(lessons: Sequence[Lesson]) -> str:
    def row(lesson: Lesson) -> str:
        folder, title = f"lessons/{lesson.name}", lesson.setting("title")
        name = f"{lesson.number:02}. {title}" if title else lesson.name
        page = f"[{name}]({folder}/README.md)" if (lesson.folder / "README.md").exists() else name
        return f"| {page} | [`{folder}/exercise.cu`]({folder}/exercise.cu) |"

    return PAGE.format(rows="\n".join(map(row, lessons)))
