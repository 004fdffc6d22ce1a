# Publishes the site from the results that the nightly workflow keeps.
name: Pages

on:
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  pages:
    runs-on: ubuntu-24.04
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - uses: actions/cache/restore@v5
        with:
          path: results.jsonl
          key: results-
          restore-keys: results-
          fail-on-cache-miss: true
      - id: pages
        uses: actions/configure-pages@v6
      - env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          uv run triage import results.jsonl
          uv run triage site --refresh --out site --base-url "$BASE_URL" --tool-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
