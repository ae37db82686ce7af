format: 1
id: stopped
endpoints:
  seat: {kind: command, run: [sh, seat.sh], concurrency: 1}
  judge: {kind: command, run: [sh, judge.sh], concurrency: 1}
switches: {NEW: off, DEPTH: 2}
arms:
  old: {}
  new: {switches: {NEW: on}}
tracks:
  qa:
    suite:
      kind: questions
      file: suites/stopped.csv
      score:
        correct: {kind: judge}
        same: {kind: number}
    n: 30
fingerprint: [seat.sh, judge.sh]
ship:
  better: {arm: new, against: old, when: [qa.correct.diff_lower > 0]}
analysis: {looks: 2}
