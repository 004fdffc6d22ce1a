name: What would this release break?
description: Tries an unreleased wheel against known bugs, the table scripts and its dependents' newest releases.

inputs:
  candidate:
    description: A wheel, a project's folder, or `PACKAGE @ git+URL@REF`.
    default: .

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
    - shell: bash
      env:
        CANDIDATE: ${{ inputs.candidate }}
      run: |
        # setup-uv names a cache of its own, which the disk budget would not count.
        unset UV_CACHE_DIR
        uv tool run --from "$GITHUB_ACTION_PATH/.." triage matrix --candidate "$CANDIDATE" --markdown | tee -a "$GITHUB_STEP_SUMMARY"
