"""Writes the cases with their true answers. Run it from the example's folder."""

import csv

from sandbox import Sandbox

CASES = 720


def main() -> None:
    with open("suites/cases.csv", "w", newline="", encoding="utf-8") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["question", "stratum", "answer"])
        for case in map(Sandbox, range(CASES)):
            out.writerow([f"Case {case.case}", case.stratum, "dependent" if case.shared else "independent"])


if __name__ == "__main__":
    main()
