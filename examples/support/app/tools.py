"""The assistant's two tools. They change nothing, so trials that run at once cannot affect each other."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

with Path(__file__).with_name("orders.csv").open(newline="", encoding="utf-8") as file:
    STATUS_OF_ORDER: dict[str, str] = {row["order"]: row["status"] for row in csv.DictReader(file)}


class ToolCall(TypedDict):
    name: str
    arguments: dict[str, str]


@dataclass
class Tools:
    """The tools for one turn, with a record of the calls that were made."""

    calls: list[ToolCall] = field(default_factory=list)

    def find_order(self, order: str) -> str:
        """The order's status."""
        self.calls.append({"name": "find_order", "arguments": {"order": order}})
        return STATUS_OF_ORDER.get(order, "unknown")

    def refund_order(self, order: str) -> None:
        self.calls.append({"name": "refund_order", "arguments": {"order": order}})
