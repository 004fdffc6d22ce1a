# Set the variable GPU_RUNNER to a runner's label, and the scenarios that ask for a GPU run there too.
# The exports hold logs, so that no machine repeats a run. Whoever can read the artifacts can read those logs.
name: Nightly

on:
  schedule:
    - cron: 17 2 * * *
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  probe:
    strategy:
      fail-fast: false
      matrix:
        share: ${{ fromJSON(vars.GPU_RUNNER && '["1", "2", "3", "gpu"]' || '["1", "2", "3"]') }}
    runs-on: ${{ matrix.share == 'gpu' && vars.GPU_RUNNER || vars.CPU_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 180
    env:
      SHARE: ${{ matrix.share }}
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - uses: actions/cache/restore@v5
        with:
          path: results.jsonl
          key: results-
          restore-keys: results-
      - name: Probe
        run: |
          # setup-uv names a cache of its own, which the disk budget would not count.
          unset UV_CACHE_DIR
          if [[ -f results.jsonl ]]; then uv run triage import results.jsonl; fi
          chosen=(--shard "$SHARE/3")
          if [[ $SHARE == gpu ]]; then
            mapfile -t chosen < <(grep -lE '^# gpu = "(stand-in|required)"' scenarios/*.py scenarios/*/*.py)
          fi
          uv run triage matrix "${chosen[@]}" --no-site --check --junit "junit-$SHARE.xml"
      - if: ${{ !cancelled() }}
        run: uv run triage export --include logs "share-$SHARE.jsonl"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: share-${{ matrix.share }}
          path: |
            share-*.jsonl
            junit-*.xml

  merge:
    needs: probe
    if: ${{ !cancelled() }}
    runs-on: ${{ vars.CPU_RUNNER || 'ubuntu-24.04' }}
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - uses: actions/download-artifact@v7
        with:
          pattern: share-*
          merge-multiple: true
      - run: uv run triage import share-*.jsonl
      - name: Let the GPU's results outrank the CPU's
        if: ${{ vars.GPU_RUNNER }}
        run: env -u UV_CACHE_DIR uv run triage matrix --no-site
      - name: Extend the tables and the sets
        run: env -u UV_CACHE_DIR uv run triage watch scenarios/tables/*.py --no-site
      - run: uv run triage export --include logs results.jsonl
      - uses: actions/cache/save@v5
        with:
          path: results.jsonl
          key: results-${{ github.run_id }}-${{ github.run_attempt }}

  publish:
    needs: merge
    if: ${{ !cancelled() && needs.merge.result == 'success' }}
    permissions:
      contents: read
      pages: write
      id-token: write
    uses: ./.github/workflows/pages.yml
