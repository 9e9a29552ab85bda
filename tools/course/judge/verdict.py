"""What checking an exercise finds out, and how that reads."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """One check."""

    name: str
    passed: bool
    mistake: str = ""  # A short label that stays the same, such as "out-of-bounds" or "no-wait".
    explanation: str = ""
    size: int = 0  # The smallest n that failed, if the code got to run.
    printed: str = ""  # The start of what the learner's code printed.
    tips: tuple[str, ...] = ()  # What is wasteful in code that passed.
    diagnosed: bool = False  # It did something that is an error on a GPU, whatever the result.


@dataclass(frozen=True)
class Verdict:
    results: tuple[Result, ...]

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)

    @property
    def failures(self) -> list[Result]:
        """The smallest failing size comes first, and checks that were not run come last."""
        failed = (result for result in self.results if not result.passed)
        return sorted(failed, key=lambda result: (result.mistake == "not-run", result.size))

    @property
    def tips(self) -> list[str]:
        return list(dict.fromkeys(tip for result in self.results for tip in result.tips))

    def explanations(self) -> list[Result]:
        """The first failure for each different mistake."""
        first: dict[str, Result] = {}
        for result in self.failures:
            first.setdefault(result.mistake, result)
        return [result for result in first.values() if result.explanation]
