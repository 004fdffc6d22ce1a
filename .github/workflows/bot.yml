# To use this elsewhere, replace `./` with OWNER/REPOSITORY@COMMIT of version-triage.
name: Bot

on:
  issues:
    types: [opened, edited, reopened]
  issue_comment:
    types: [created]

permissions:
  contents: read
  issues: write

# A group keeps only one waiting run, so each comment has its own, or a later one would drop a command.
concurrency: triage-issue-${{ github.event.issue.number }}-${{ github.event.comment.id }}

jobs:
  answer:
    if: ${{ !github.event.issue.pull_request }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v5
        with:
          path: results.jsonl
          key: results-
          restore-keys: results-
      - uses: ./
        with:
          post: ${{ vars.TRIAGE_POST }}
          results: ${{ hashFiles('results.jsonl') && 'results.jsonl' || '' }}
