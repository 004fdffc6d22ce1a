name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.9
            3.12
      - name: Let bubblewrap make user namespaces, and find conda
        run: |
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
          echo "$CONDA/condabin" >>"$GITHUB_PATH"
      - run: .ci/run
      - run: .tools/nox/bin/nox -s coverage

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.11
            3.12
      - run: pip install 'nox[uv]'
      # Without CI set, the tests that need the sandbox, Gitea or Chromium are skipped.
      - run: env -u CI nox -s tests -- -m "not real"
