format: 1
id: chat
endpoints:
  seat: {kind: command, run: [cat], input: json, concurrency: 1}
switches: {NEW: off, DEPTH: 2}
arms:
  old: {}
  new: {switches: {NEW: on}}
tracks:
  qa:
    suite:
      kind: questions
      file: suites/chat.jsonl
      turns: turns
      score:
        correct: {kind: contains}
fingerprint: [seat.sh, judge.sh]
ship:
  better: {arm: new, against: old, when: [qa.correct.diff_lower > 0]}
