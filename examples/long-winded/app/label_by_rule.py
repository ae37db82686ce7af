"""Stands in for the person who labels an audit: a reply is correct if it gives the right number.

python3 app/label_by_rule.py < todo.csv > done.csv
"""

import csv
import re
import sys


def label(reply: str, answer: str) -> str:
    return "correct" if answer in re.findall(r"\d+", reply) else "incorrect"


def main() -> None:
    rows = csv.DictReader(sys.stdin)
    out = csv.DictWriter(sys.stdout, rows.fieldnames or [])
    out.writeheader()
    for row in rows:
        out.writerow({**row, "label": label(row["reply"], row["answer"])})


if __name__ == "__main__":
    main()
