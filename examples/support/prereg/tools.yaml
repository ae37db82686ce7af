format: 1
id: tools
hypothesis: The assistant looks an order up first, and refunds it only if it was delivered.
endpoints:
  seat: {kind: python, function: "app/assistant.py:answer", concurrency: 2}
switches: {CHECK_BEFORE_REFUND: off}
arms:
  control: {}
  checking: {switches: {CHECK_BEFORE_REFUND: on}}
tracks:
  orders:
    suite:
      kind: questions
      file: suites/orders.jsonl
      score:
        steps: {kind: tools, expect: calls, order: strict}
fingerprint: [app]
ship:
  checking:
    arm: checking
    when: [orders.steps.diff_lower > 0]
