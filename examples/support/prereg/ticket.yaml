format: 1
id: ticket
hypothesis: With numeric priorities, more tickets fit their schema, and none goes to a worse team.
endpoints:
  seat: {kind: python, function: "app/assistant.py:answer", concurrency: 2}
switches: {NUMERIC_PRIORITY: off}
arms:
  control:
    system: {file: prompts/ticket.md}
  numeric:
    switches: {NUMERIC_PRIORITY: on}
    system: {file: prompts/ticket.md}
tracks:
  tickets:
    suite:
      kind: questions
      file: suites/tickets.jsonl
      score:
        valid: {kind: json, schema: {file: schemas/ticket.json}}
        routed: {kind: json, equals: ticket}
fingerprint: [app]
ship:
  numeric:
    arm: numeric
    when:
      - tickets.valid.diff_lower > 0
      - tickets.routed.losses == 0
