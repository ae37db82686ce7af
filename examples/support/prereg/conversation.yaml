format: 1
id: conversation
hypothesis: Remembering the order from earlier turns resolves more conversations.
endpoints:
  seat: {kind: python, function: "app/assistant.py:answer", concurrency: 2}
switches: {REMEMBER_ORDER: off}
arms:
  control: {}
  remembering: {switches: {REMEMBER_ORDER: on}}
tracks:
  chats:
    suite:
      kind: questions
      file: suites/chats.jsonl
      turns: turns
      score:
        resolved: {kind: contains}
        attentive: {kind: python, function: "evals/checks.py:never_asks_again"}
fingerprint: [app]
ship:
  remembering:
    arm: remembering
    when:
      - chats.resolved.diff_lower > 0
      - chats.attentive.losses == 0
