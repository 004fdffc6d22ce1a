name: version-triage
description: Answers issues about version problems, and bisects an issue's script when a maintainer asks.

inputs:
  token:
    description: A token that may write to issues.
    default: ${{ github.token }}
  post:
    description: With "true" the bot comments. Otherwise it prints what it would say.
    default: "false"
  results:
    description: A file from `triage export`, whose findings are the known bugs.
    default: ""

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
    - name: Install triage and its sandbox
      shell: bash
      run: |
        uv tool install --python '>=3.11' "$GITHUB_ACTION_PATH"
        uv tool dir --bin >>"$GITHUB_PATH"
        # Ubuntu keeps user namespaces from bubblewrap. Only a disposable runner is changed to allow them.
        if [[ $RUNNER_ENVIRONMENT == github-hosted ]]; then
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
        fi
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/triage-bot
        key: triage-bot-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: triage-bot-
    - name: Answer
      shell: bash
      env:
        TRIAGE_DB: ${{ runner.temp }}/triage-bot/triage.sqlite
        TRIAGE_TOKEN: ${{ inputs.token }}
        POST: ${{ inputs.post }}
        RESULTS: ${{ inputs.results }}
      run: |
        # setup-uv names a cache of its own, which the disk budget would not count.
        unset UV_CACHE_DIR
        options=(--tracker github --api-url "$GITHUB_API_URL" --repository "$GITHUB_REPOSITORY")
        if [[ $POST == true ]]; then options+=(--post); fi
        if [[ $GITHUB_EVENT_NAME == issue* ]]; then options+=(--event "$GITHUB_EVENT_PATH"); fi
        if [[ -n $RESULTS ]]; then triage import "$RESULTS"; fi
        triage bot once "${options[@]}"
