"""Writes the questions, and the labelled replies that `bench calibrate` reads. Run it from the example's folder."""

import csv
import random

from label_by_rule import label
from seat import reply_to

QUESTIONS = 240
LABELLED = 80


def write(path: str, header: list[str], rows: list[list[str]]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    dice = random.Random(1)
    firsts = dice.sample(range(100, 1000), QUESTIONS + LABELLED)
    pairs = [(first, dice.randrange(100, 1000)) for first in firsts]
    sums = [[f"What is {first} + {second}?", str(first + second)] for first, second in pairs]
    write("suites/sums.csv", ["question", "answer"], sums[:QUESTIONS])

    labelled = []
    for row, (question, answer) in enumerate(sums[QUESTIONS:]):
        reply = reply_to(question, explain=row % 2 == 0)
        labelled.append([question, answer, reply, label(reply, answer)])
    write("suites/labels.csv", ["question", "answer", "reply", "label"], labelled)


if __name__ == "__main__":
    main()
