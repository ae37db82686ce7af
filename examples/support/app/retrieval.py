"""Finds the shop's policies that share a keyword with a question."""

import json
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Policy:
    keywords: list[str]
    text: str


POLICIES: list[Policy] = [
    Policy(**entry) for entry in json.loads(Path(__file__).with_name("policies.json").read_text(encoding="utf-8"))
]


def stem(word: str) -> str:
    """What the forms of a word share: `ship` for `ships`, `shipped` and `shipping`."""
    without_ending = re.sub(r"(ing|ed|es|e|s)$", "", word)
    return re.sub(r"(.)\1$", r"\1", without_ending)


def search(question: str, *, use_stems: bool) -> list[str]:
    """The texts of the matching policies, the best match first."""

    def terms(words: list[str]) -> set[str]:
        return {stem(word) for word in words} if use_stems else set(words)

    asked = terms(re.findall(r"[a-z]+", question.lower()))

    def shared_terms(policy: Policy) -> int:
        return len(asked & terms(policy.keywords))

    ranked = sorted(POLICIES, key=shared_terms, reverse=True)
    return [policy.text for policy in ranked if shared_terms(policy) > 0]
