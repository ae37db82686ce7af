"""Generated cases. In each, channel B may secretly share one part of channel A's evidence path."""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from typing import Literal

Part = Literal["root", "cache", "messages", "parser"]
Fidelity = Literal["valid", "uncertain", "invalid"]

# What the two channels share in each stratum. No candidate of the protocol knows of the parser.
STRATA: dict[str, list[Part | None]] = {
    "separate_roots": [None],
    "shared_root": ["root"],
    "shared_cache": ["cache"],
    "message_leak": ["messages"],
    "off_target": [None, None, None, "root", "cache", "messages"],
    "omitted_mechanism": ["parser"],
}

# Every arm has this budget for each case.
SLOTS = 3
TRANSACTIONS = 6


@dataclass(frozen=True)
class Action:
    """An intervention on channel A. Channel B moves if it shares a part that the action reaches."""

    name: str
    reaches: frozenset[Part]
    transactions: int
    is_metadata_only: bool = False


@dataclass(frozen=True)
class Observation:
    b_moved: bool
    fidelity: Fidelity


@dataclass
class Sandbox:
    """One case. A protocol may use `may_rotate`, `affords` and `act`; the rest is the hidden truth."""

    case: int
    taken: list[Action] = field(default_factory=list)

    def __post_init__(self) -> None:
        dice = random.Random(self.case)
        self.stratum = list(STRATA)[self.case % len(STRATA)]
        self.shared = dice.choice(STRATA[self.stratum])
        self.keeps_metadata = dice.random() < 0.4
        self.may_rotate = dice.random() < 0.8

    def affords(self, action: Action) -> bool:
        spent = sum(taken.transactions for taken in self.taken)
        return len(self.taken) < SLOTS and spent + action.transactions <= TRANSACTIONS

    def act(self, action: Action) -> Observation:
        if not self.affords(action):
            raise ValueError(f"{action.name} is over this case's budget")
        # The luck of a slot is the same in every arm.
        luck = random.Random(f"{self.case} {len(self.taken)}").random()
        self.taken.append(action)
        mishaps = 0.5 if self.stratum == "off_target" else 0.04
        if luck < mishaps / 2:
            return Observation(b_moved=False, fidelity="invalid")  # It missed its target.
        if luck < mishaps:
            return Observation(b_moved=True, fidelity="uncertain")  # It spilled over onto B.
        is_stripped = action.is_metadata_only and not self.keeps_metadata
        return Observation(b_moved=self.shared in action.reaches and not is_stripped, fidelity="valid")
