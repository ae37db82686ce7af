format: 1
id: T
endpoints:
  seat: {kind: command, run: [sh, seat.sh], concurrency: 1, retries: 0}
  judge: {kind: command, run: [sh, judge.sh], concurrency: 1, retries: 0}
switches: {NEW: off}
arms:
  old: {}
  new: {switches: {NEW: on}}
tracks:
  qa:
    suite:
      kind: questions
      file: suites/doubles.csv
      score:
        correct: {kind: number}
        judged: {kind: judge, canary: false}
        unchanged: {kind: contains}
ship:
  new: {arm: new, when: [qa.correct.diff >= 0]}
