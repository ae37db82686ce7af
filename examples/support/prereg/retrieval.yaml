format: 1
id: retrieval
hypothesis: Matching word stems finds more policies, so more replies are supported by their sources.
endpoints:
  seat: {kind: python, function: "app/assistant.py:answer", concurrency: 2}
  judge: {kind: python, function: "evals/judge.py:grade", concurrency: 2}
switches: {STEMMING: off}
arms:
  control: {}
  stemming: {switches: {STEMMING: on}}
tracks:
  policies:
    suite:
      kind: questions
      file: suites/policies.csv
      score:
        faithful: {kind: judge, prompt: {file: prompts/faithful.md}}
        correct: {kind: contains}
fingerprint: [app, evals/judge.py]
ship:
  stemming:
    arm: stemming
    when:
      - policies.faithful.diff_lower > 0
      - policies.correct.losses == 0
