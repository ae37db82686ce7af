"""A rule-based stand-in for a model that does sums. With the switch EXPLAIN it talks more, and is right less often."""

import random
import re
from typing import Any

PATTER = [
    "Let me work through this carefully, one step at a time.",
    "First I note both quantities, so that neither is overlooked.",
    "Then I combine them, carrying from each column to the next.",
    "I have also checked the result by working backwards from it.",
    "This is the standard method, and it is very reliable.",
]


def reply_to(question: str, explain: bool) -> str:
    dice = random.Random(f"{question} {explain}")
    total = sum(int(number) for number in re.findall(r"\d+", question))
    is_right = dice.random() < (0.6 if explain else 0.75)
    said = total if is_right else total + dice.choice([-10, -1, 1, 10])
    sentences = dice.randint(2, len(PATTER)) if explain else 0
    return " ".join([*PATTER[:sentences], f"The total is {said}."])


def answer(request: dict[str, Any]) -> str:
    return reply_to(request["prompt"], request["switches"]["EXPLAIN"])
