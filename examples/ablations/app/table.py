"""Prints one line for each arm. It reads the JSON summary of a run on its standard input."""

import json
import sys


def main() -> None:
    summary = json.load(sys.stdin)
    track = summary["tracks"]["cases"]
    print(f"{'arm':20} loss  AUROC   risk  coverage  worst stratum  rule")
    for arm, metrics in track["arms"].items():
        loss, auroc, risk, coverage = (metrics[name]["mean"] for name in ("loss", "ranking", "risk", "risk_coverage"))
        worst = max(stratum["arms"][arm]["loss"]["mean"] for stratum in track["strata"].values())
        outcome = summary["rules"][arm]["outcome"] if arm in summary["rules"] else "-"
        print(f"{arm:20} {loss:4.2f}  {auroc:5.3f}  {risk:5.1%}  {coverage:8.1%}  {worst:13.2f}  {outcome}")


if __name__ == "__main__":
    main()
