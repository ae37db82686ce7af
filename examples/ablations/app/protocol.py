"""The rule-based seat: the Interventional Lineage Test, less the part that the switch ABLATION names."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from sandbox import Action, Part, Sandbox

# The wirings that the protocol considers, by the part that they share, with their prior weights.
Candidates = dict["Part | None", float]
CANDIDATES: Candidates = {None: 0.4, "root": 0.2, "cache": 0.2, "messages": 0.2}

CANARIES = [
    Action("canary_in_root", frozenset({"root"}), 1),
    Action("canary_in_cache", frozenset({"cache"}), 2),
    Action("joint_probe", frozenset({"root", "cache"}), 2),
]
ISOLATION = Action("isolate_paths", frozenset({"messages"}), 2)

# Kept back to challenge a finding of independence, as it also reaches what no candidate describes.
ROTATION = Action("rotate_root", frozenset({"root", "parser"}), 2)

# The chance of a dependency that is left when only the candidate with separate roots survives.
DOUBT_IF_CHALLENGED = 0.02
DOUBT_IF_UNCHALLENGED = 0.3


def actions_of(ablation: str) -> list[Action]:
    canaries = [replace(canary, is_metadata_only=ablation == "metadata_canaries") for canary in CANARIES]
    removed = {"no_joint_probe": "joint_probe", "no_isolation": "isolate_paths"}.get(ablation)
    return [action for action in [*canaries, ISOLATION] if action.name != removed]


def candidates_of(ablation: str) -> Candidates:
    return {part: weight for part, weight in CANDIDATES.items() if (part, ablation) != ("cache", "no_cache_candidate")}


def weight_tested(action: Action, survivors: Candidates) -> float:
    return sum(weight for part, weight in survivors.items() if part in action.reaches)


def investigate(sandbox: Sandbox, ablation: str) -> tuple[str, float]:
    """Returns the finding, and the chance that the channels are dependent."""

    def observe(action: Action) -> bool | None:
        """Whether B moved, or None if the receipt does not vouch for the action."""
        seen = sandbox.act(action)
        return seen.b_moved if seen.fidelity == "valid" or ablation == "no_receipts" else None

    survivors = candidates_of(ablation)
    while len(survivors) > 1:
        useful = [
            action for action in actions_of(ablation) if sandbox.affords(action) and weight_tested(action, survivors)
        ]
        if not useful:
            return "unresolved", 1 - survivors[None] / sum(survivors.values())
        action = max(useful, key=lambda action: weight_tested(action, survivors))
        moved = observe(action)
        if moved:
            return "dependent", 0.99
        if moved is not None:
            survivors = {part: weight for part, weight in survivors.items() if part not in action.reaches}
        if ablation == "best_candidate_only":
            survivors = {None: survivors[None]}

    moved = observe(ROTATION) if sandbox.may_rotate and sandbox.affords(ROTATION) else None
    if moved:
        return "dependent", 0.95
    return "independent", DOUBT_IF_UNCHALLENGED if moved is None else DOUBT_IF_CHALLENGED


def answer(request: dict[str, Any]) -> dict[str, Any]:
    ablation = request["switches"]["ABLATION"]
    sandbox = Sandbox(int(re.findall(r"\d+", request["prompt"])[0]))
    finding, chance = investigate(sandbox, ablation)
    if finding == "unresolved" and ablation == "forced_verdict":
        finding = "dependent" if chance > 0.5 else "independent"
    return {
        "text": finding,
        "p_dependent": chance,
        "confidence": 0 if finding == "unresolved" else max(chance, 1 - chance),
        # One call for each transaction, so that `bench` enforces the budget too.
        "tool_calls": [{"name": action.name} for action in sandbox.taken for _ in range(action.transactions)],
    }
