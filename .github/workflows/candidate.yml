# Says what a package's unreleased commit would break. It builds and runs that commit, so it has no token.
name: Candidate

on:
  workflow_dispatch:
    inputs:
      candidate:
        description: PACKAGE @ git+URL@REF
        required: true

permissions:
  contents: read

jobs:
  candidate:
    runs-on: ${{ vars.CPU_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./candidate
        with:
          candidate: ${{ inputs.candidate }}
