# Spreads one sealed run over a matrix of jobs, then merges and gates it. See docs/sharding.md.
name: shards

on:
  workflow_dispatch:

permissions:
  contents: read

env:
  PREREG: first

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - name: Build bench
        env:
          BENCH_GIT: ${{ vars.BENCH_GIT }}
          BENCH_REV: ${{ vars.BENCH_REV }}
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --git "$BENCH_GIT" --rev "$BENCH_REV" --root tool bench
      - uses: actions/upload-artifact@v7
        with:
          name: bench
          path: tool/bin/bench
          overwrite: true

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: bench
          path: ${{ runner.temp }}/bin
      - name: Put bench on the path
        run: chmod +x "$RUNNER_TEMP/bin/bench" && echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # "Re-run failed jobs" goes on from the replies that the earlier attempt stored.
      - uses: actions/cache/restore@v6
        with:
          path: |
            results
            sealed/*.json*
          key: shard-${{ github.run_id }}-${{ matrix.shard }}-${{ github.run_attempt }}
          restore-keys: shard-${{ github.run_id }}-${{ matrix.shard }}-

      - name: Run the shard
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: bench run "$PREREG" --shard "$SHARD"

      - uses: actions/cache/save@v6
        if: always()
        with:
          path: |
            results
            sealed/*.json*
          key: shard-${{ github.run_id }}-${{ matrix.shard }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results/${{ env.PREREG }}
          overwrite: true

  merge:
    needs: shard
    # After a failed shard too, so that the log names what is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: bench
          path: ${{ runner.temp }}/bin
      - name: Put bench on the path
        run: chmod +x "$RUNNER_TEMP/bin/bench" && echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards

      - name: Merge
        run: bench merge "$PREREG" "$RUNNER_TEMP/shards"

      # Unpack this in the repository and commit it, whatever the decision.
      - uses: actions/upload-artifact@v7
        with:
          name: merged
          path: |
            results/${{ env.PREREG }}
            sealed/${{ env.PREREG }}.runs.jsonl
          overwrite: true

      - name: Show the result
        run: bench report "$PREREG" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Gate
        run: bench gate "$PREREG"
