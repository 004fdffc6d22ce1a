name: version-triage upgrade
description: Says on a red dependency update which packages broke it, why, and how to take the rest.

inputs:
  command:
    description: The tests, as in "pytest -x tests".
    default: pytest
  lock:
    description: The lock file or the pinned requirements that the pull request changes.
    default: uv.lock
  token:
    description: A token that may write to pull requests. The step that runs the tests does not get it.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
    - name: Install triage
      shell: bash
      run: |
        uv tool install --python '>=3.11' "$GITHUB_ACTION_PATH/.."
        uv tool dir --bin >>"$GITHUB_PATH"
    - name: Find what broke it
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.sha }}
        COMMAND: ${{ inputs.command }}
        LOCK: ${{ inputs.lock }}
      run: |
        git cat-file -e "$BASE" 2>/dev/null || git fetch --quiet --depth=1 origin "$BASE"
        eval "words=($COMMAND)"
        triage upgrade --env "$LOCK" --from "$BASE:$LOCK" --to "$LOCK" --markdown -- "${words[@]}" >"$RUNNER_TEMP/upgrade.md"
    - name: Comment
      shell: bash
      env:
        NUMBER: ${{ github.event.pull_request.number }}
        TRIAGE_TOKEN: ${{ inputs.token }}
      run: |
        # Away from the checkout, whose settings are the pull request's.
        cd "$RUNNER_TEMP"
        tracker=github
        if [[ $GITHUB_API_URL == */api/v1 ]]; then tracker=gitea; fi
        triage bot comment "$NUMBER" upgrade.md --post --tracker "$tracker" --api-url "$GITHUB_API_URL" --repository "$GITHUB_REPOSITORY"
