"""Turns a customer's message into a ticket for one of the shop's teams."""

from __future__ import annotations

import json
import re

TEAM_PATTERNS: dict[str, str] = {
    "billing": r"charge|invoice|refund|payment",
    "shipping": r"parcel|courier|deliver",
    "accounts": r"password|log in|account",
}


def write_ticket(message: str, *, numeric_priority: bool) -> str:
    """The ticket as JSON text. Without `numeric_priority`, an urgent ticket has a word where its number should be."""
    lowered = message.lower()
    team = next((team for team, pattern in TEAM_PATTERNS.items() if re.search(pattern, lowered)), "general")
    priority: int | str = 2
    if re.search(r"urgent|today|at once", lowered):
        priority = 1 if numeric_priority else "high"
    return json.dumps({"team": team, "priority": priority, "summary": message[:60]})
