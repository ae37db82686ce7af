"""Scorers for what no built-in scorer checks."""

from typing import TypedDict


class Turn(TypedDict):
    role: str
    content: str


class Seat(TypedDict):
    transcript: list[Turn]


def never_asks_again(item: dict[str, object], reply: str, seat: Seat) -> bool:
    """Every conversation opens with an order number, so the assistant has no need to ask for one at any turn."""
    return not any("order number?" in turn["content"] for turn in seat["transcript"] if turn["role"] == "assistant")
