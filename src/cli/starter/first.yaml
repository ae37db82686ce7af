# yaml-language-server: $schema=../schemas/prereg.schema.json
#
# A preregistration: the experiment, written down before it runs.
format: 1
id: first
hypothesis: Asking for the working gets more sums right.

endpoints:
  # The seat is the system under test. This one is built in and rule-based, not a model.
  seat:
    kind: command
    run: [bench, reference, calculator]
    input: json
    output: json

  # For your own Python function, use this in its place. It gets a dict with `prompt`, `system`,
  # `messages` and `switches`, and returns the reply as a string.
  # seat: {kind: python, function: "app.py:answer"}

  # Or for a model, on any OpenAI-compatible server:
  # seat:
  #   kind: openai
  #   base_url: http://localhost:11434/v1
  #   model: llama3.2
  #   api_key_env: OPENAI_API_KEY     # the variable that holds the key; leave it out if there is none
  #   params: {temperature: 0, max_tokens: 300}

switches:                       # your feature flags, each with the value that is live today
  SHOW_WORK: off

arms:                           # what to compare; the first is the control
  control:
    system: Reply with the number alone.
  careful:
    switches: {SHOW_WORK: on}
    system: Work it out step by step, and end with the number.

tracks:
  sums:
    suite:
      kind: questions
      file: suites/sums.csv     # columns: id, question, answer
      score: number             # or exact, contains, choice, judge
    n: 40                       # 40 dev items to practise on, and 40 other, held-out items that decide
    seeds: {dev: 1, held_out: 2}

budget: {calls: 200, time: 30m}

# With a few hundred items or more, let the run stop as soon as its rules are decided:
# analysis: {looks: 5}

ship:
  show-work:
    arm: careful
    against: control
    when:                       # all must pass
      - sums.correct.diff_lower > 0     # the whole 95% interval of the gain is above zero
