# Makes the one run that counts, and commits it to the branch that you start it on. See docs/ci.md.
name: run-sealed

on:
  workflow_dispatch:
    inputs:
      prereg:
        description: The id of a sealed prereg
        required: true

permissions:
  contents: write

# One run of a prereg at a time, on whichever branch.
concurrency:
  group: run-sealed-${{ inputs.prereg }}

env:
  PREREG: ${{ inputs.prereg }}

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      # The tip of the branch, so that a second attempt finds what the first one committed.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }}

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

      - name: Require a committed seal
        run: test -f "sealed/$PREREG.lock.json"

      - name: Run
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: bench run "$PREREG"

      # An unfinished run is committed too, so that the next attempt resumes it.
      - name: Commit the run
        if: always()
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add sealed results
          git diff --cached --quiet || git commit -m "Run $PREREG"
          git pull --rebase
          git push

      - name: Show the result
        if: ${{ !cancelled() }}
        run: bench report "$PREREG" --format markdown >> "$GITHUB_STEP_SUMMARY"
