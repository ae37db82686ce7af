# Both ways of working, for GitLab. Keep `gate` and `deploy`, or `experiment`. See docs/ci.md.
stages: [test, deploy]

variables:
  PREREG: first

.bench:
  stage: test
  image: rust:1.95
  cache:
    key: bench-$BENCH_REV
    paths: [.bench/]
  before_script:
    - test -x .bench/bin/bench || cargo install --locked --git "$BENCH_GIT" --rev "$BENCH_REV" --root .bench bench
    - export PATH="$CI_PROJECT_DIR/.bench/bin:$PATH"

# Gives the flags of the results that are committed. It fails while a result is stale or a seal is broken.
gate:
  extends: .bench
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - bench verify
    - bench gate --all --format junit --out gate.xml
    - bench gate --all --format env --out flags.env
  artifacts:
    when: always
    paths: [flags.env]
    reports:
      junit: gate.xml

deploy:
  stage: deploy
  needs: [gate]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - . ./flags.env
    - echo "Your deployment goes here, with SHOW_WORK=$SHOW_WORK"

# Runs the experiment on each merge request, and fails unless a rule ships. Give it the key as a masked variable.
experiment:
  extends: .bench
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # A run with no result still reaches the gate, which reports it and fails.
    - bench run "$PREREG" || test $? -eq 3 -o $? -eq 4
    - bench gate "$PREREG" --format junit --out gate.xml
  artifacts:
    when: always
    paths: [results/, sealed/*.json*]
    reports:
      junit: gate.xml
