format: 1
id: ablations
hypothesis: >-
  Under one budget for each case, the rule-based lineage protocol needs each of its parts:
  no ablation is shown to be as good as the full protocol.
endpoints:
  seat: {kind: python, function: "app/protocol.py:answer", concurrency: 1}
switches: {ABLATION: none}
arms:
  full: {}
  no_joint_probe: {switches: {ABLATION: no_joint_probe}}
  no_receipts: {switches: {ABLATION: no_receipts}}
  no_isolation: {switches: {ABLATION: no_isolation}}
  metadata_canaries: {switches: {ABLATION: metadata_canaries}}
  forced_verdict: {switches: {ABLATION: forced_verdict}}
  best_candidate_only: {switches: {ABLATION: best_candidate_only}}
  no_cache_candidate: {switches: {ABLATION: no_cache_candidate}}
budget:
  per_item: {tool_calls: 6, time: 120s}
tracks:
  cases:
    suite:
      kind: questions
      file: suites/cases.csv
      score:
        correct: {kind: choice, choices: [dependent, independent, unresolved]}
        # A false finding of independence costs the most.
        loss:
          kind: loss
          matrix:
            dependent: {dependent: 0, unresolved: 2, independent: 10}
            independent: {independent: 0, unresolved: 2, dependent: 4}
        ranking: {kind: auroc, field: p_dependent, positive: dependent}
        risk: {kind: risk, field: confidence, of: correct, threshold: 0.5}
# An ablation may replace the full protocol only if it is shown to be nearly as good on every count.
ship:
  no_joint_probe:
    arm: no_joint_probe
    when: &as_good
      - cases.loss.diff_upper < 0.25
      - cases.ranking.diff_lower > -0.05
      - cases.risk.diff_upper < 3pp
      - cases.risk_coverage.diff_lower > -5pp
      - cases[*].loss.diff_upper < 1
  no_receipts: {arm: no_receipts, when: *as_good}
  no_isolation: {arm: no_isolation, when: *as_good}
  metadata_canaries: {arm: metadata_canaries, when: *as_good}
  forced_verdict: {arm: forced_verdict, when: *as_good}
  best_candidate_only: {arm: best_candidate_only, when: *as_good}
  no_cache_candidate: {arm: no_cache_candidate, when: *as_good}
fingerprint: [app/protocol.py, app/sandbox.py]
