# Fuzzes an arbiter each night on several machines, and merges what they find into one report.
# To use it in another project, copy it and change the three values under `env`.
name: arbcheck nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# One night's corpus is where the next one starts.
concurrency: arbcheck-nightly

env:
  # What follows `arbcheck fuzz`: the library or its sources, and any options.
  SUBJECT: examples/c/sound.c --spec index
  # What follows `cargo install`.
  INSTALL: --path harness
  # GitHub ends a job after six hours.
  MINUTES: 60

jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: corpus/finding-*.trace
          key: arbcheck-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: arbcheck-corpus-
      - name: Fuzz
        run: |
          xargs cargo install --locked <<<"$INSTALL"
          read -ra subject <<<"$SUBJECT"
          exec arbcheck fuzz "${subject[@]}" --time "${MINUTES}m" --shard "$SHARD/$SHARDS" --json "shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          overwrite: true
          path: |
            shard-*.json
            corpus/finding-*.trace

  report:
    needs: fuzz
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: actions/cache/save@v4
        with:
          path: corpus/finding-*.trace
          key: arbcheck-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Merge
        run: |
          xargs cargo install --locked <<<"$INSTALL"
          arbcheck report shard-*.json --json report.json --html report.html --markdown - >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          overwrite: true
          path: |
            report.json
            report.html
