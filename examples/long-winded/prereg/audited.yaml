format: 1
id: audited
hypothesis: Explaining its steps makes the rule-based seat right more often.
endpoints:
  seat: {kind: python, function: "app/seat.py:answer"}
  judge: {kind: python, function: "app/judge.py:grade"}
switches: {EXPLAIN: off}
arms:
  brief: {}
  explaining: {switches: {EXPLAIN: on}}
tracks:
  sums:
    suite:
      kind: questions
      file: suites/sums.csv
      score:
        correct: {kind: judge, audit: 30%}
ship:
  explain:
    arm: explaining
    when: [sums.correct.diff_lower > 0]
fingerprint: [app/seat.py, app/judge.py]
