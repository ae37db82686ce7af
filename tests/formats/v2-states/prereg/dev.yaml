format: 1
id: dev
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
      file: suites/dev.csv
      score:
        correct: {kind: judge}
        rating: {kind: judge, scale: [1, 5], prompt: "Rate {{ reply }}"}
        digit: {kind: command, run: [sh, score.sh]}
        same: {kind: number}
    n: 6
    seeds: {dev: 1, held_out: 2}
fingerprint: [seat.sh, judge.sh]
ship:
  better: {arm: new, against: old, when: [qa.correct.diff_lower > 0]}
