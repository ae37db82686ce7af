"""A rule-based stand-in for a model that judges faithfulness. It understands only prompts/faithful.md."""

from typing import TypedDict


class Request(TypedDict):
    prompt: str


def grade(request: Request) -> str:
    """Passes a reply that the sources contain word for word."""
    sources = between_tags(request["prompt"], "sources")
    reply = between_tags(request["prompt"], "reply")
    if reply and reply in sources:
        return "Rule-based judge: the sources contain the reply.\nVERDICT: CORRECT"
    return "Rule-based judge: the sources do not contain the reply.\nVERDICT: INCORRECT"


def between_tags(text: str, tag: str) -> str:
    after_opening = text.partition(f"<{tag}>")[2]
    return after_opening.partition(f"</{tag}>")[0].strip()
