format: 1
id: prompt
hypothesis: Told not to guess, the assistant gets more questions right, and loses none that a policy covers.
endpoints:
  seat: {kind: python, function: "app/assistant.py:answer", concurrency: 2}
switches: {CAREFUL_PROMPT: off}
arms:
  control:
    system: {file: prompts/support.md}
  careful:
    switches: {CAREFUL_PROMPT: on}
    system: {file: prompts/support-careful.md}
tracks:
  policies:
    suite: {kind: questions, file: suites/policies.csv, score: contains}
fingerprint: [app]
ship:
  careful:
    arm: careful
    when:
      - policies.correct.diff_lower > 0
      - policies[covered].correct.losses == 0
