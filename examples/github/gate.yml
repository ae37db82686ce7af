# Gives the flags of the results that are committed. It calls no model and needs no key. See docs/ci.md.
name: gate

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    outputs:
      SHOW_WORK: ${{ steps.flags.outputs.SHOW_WORK }}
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

      - name: Check the seals and journals
        run: bench verify

      # This fails, and gives no flags, while a result is stale or a seal is broken.
      - id: flags
        name: Resolve the flags
        run: bench gate --all --format github

      - name: Show where each prereg stands
        if: ${{ !cancelled() }}
        run: bench status

  deploy:
    needs: gate
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    env:
      SHOW_WORK: ${{ needs.gate.outputs.SHOW_WORK }}
    steps:
      - name: Deploy
        run: echo "Your deployment goes here, with SHOW_WORK=$SHOW_WORK"
