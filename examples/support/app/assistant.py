"""A shop's support assistant. It is rule-based, not a model, so it needs no key and always gives the same replies.

Each switch turns on one proposed change. In place of a model, it obeys two phrases in its system prompt.
"""

from __future__ import annotations

import re
from typing import TypedDict

from retrieval import search
from tickets import write_ticket
from tools import ToolCall, Tools

ORDER_NUMBER = re.compile(r"\bA-\d{4}\b")


class Message(TypedDict):
    role: str
    content: str


class Request(TypedDict):
    """The fields of bench's JSON request that the assistant reads."""

    prompt: str
    system: str | None
    messages: list[Message]
    switches: dict[str, bool]


class Reply(TypedDict, total=False):
    text: str
    tool_calls: list[ToolCall]
    context: list[str]


def answer(request: Request) -> Reply:
    """Answers one turn. This is the function that the preregs name."""
    question = request["prompt"]
    if is_told(request, "as a JSON ticket"):
        return {"text": write_ticket(question, numeric_priority=is_on(request, "NUMERIC_PRIORITY"))}
    if ORDER_NUMBER.search(question) or re.search(r"\b(refund|where is) it\b", question, re.IGNORECASE):
        return answer_about_order(request)
    return answer_from_policies(request)


def answer_from_policies(request: Request) -> Reply:
    policies = search(request["prompt"], use_stems=is_on(request, "STEMMING"))
    if policies:
        text = policies[0]
    elif is_told(request, "never guess"):
        text = "I don't know. I will pass this on to a colleague."
    else:
        text = "Yes, that is usually possible."
    return {"text": text, "context": policies}


def answer_about_order(request: Request) -> Reply:
    order = order_meant(request)
    if order is None:
        return {"text": "What is your order number?"}
    tools = Tools()
    if "refund" not in request["prompt"].lower():
        text = f"Order {order} is {tools.find_order(order)}."
    elif is_on(request, "CHECK_BEFORE_REFUND") and tools.find_order(order) != "delivered":
        text = f"Order {order} has not been delivered, so I cannot refund it."
    else:
        tools.refund_order(order)
        text = f"I have refunded order {order}."
    return {"text": text, "tool_calls": tools.calls}


def order_meant(request: Request) -> str | None:
    """The order that the customer named last.

    Earlier turns are read from `messages`, and not kept in memory, so that a run can resume in mid-conversation.
    """
    turns = request["messages"] if is_on(request, "REMEMBER_ORDER") else request["messages"][-1:]
    said = " ".join(turn["content"] for turn in turns if turn["role"] == "user")
    orders: list[str] = ORDER_NUMBER.findall(said)
    return orders[-1] if orders else None


def is_on(request: Request, switch: str) -> bool:
    return request["switches"].get(switch, False)


def is_told(request: Request, phrase: str) -> bool:
    return phrase in (request["system"] or "")
