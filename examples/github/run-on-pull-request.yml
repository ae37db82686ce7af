# Runs an experiment on each pull request, and fails unless a rule ships. See docs/ci.md.
name: experiment

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: experiment-${{ github.ref }}
  cancel-in-progress: true

env:
  PREREG: first

jobs:
  experiment:
    # A pull request from a fork gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7

      - id: cache
        uses: actions/cache@v6
        with:
          path: ~/.cargo/bin/bench
          key: bench-${{ runner.os }}-${{ runner.arch }}-${{ vars.BENCH_REV }}
      - name: Install bench
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          BENCH_GIT: ${{ vars.BENCH_GIT }}
          BENCH_REV: ${{ vars.BENCH_REV }}
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --git "$BENCH_GIT" --rev "$BENCH_REV" bench

      # Running the job again resumes this commit's run, or prints it, and does not draw a second result.
      - uses: actions/cache/restore@v6
        with:
          path: |
            results
            sealed/*.json*
          key: run-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: run-${{ github.sha }}-

      - name: Run
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: bench run "$PREREG"

      - uses: actions/cache/save@v6
        if: always()
        with:
          path: |
            results
            sealed/*.json*
          key: run-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: results
          path: |
            results
            sealed/*.json*
          overwrite: true

      - name: Show the result
        if: ${{ !cancelled() }}
        run: bench report "$PREREG" --format markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Gate
        run: bench gate "$PREREG"
