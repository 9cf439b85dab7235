# Publishes the sample site, from the recorded reports in sample-reports/.
name: Sample site
on:
  push: { branches: [main] }
  pull_request:
permissions: { contents: read, pages: read }
# Runs on main take turns, so that each sees the history of the one before.
concurrency: coverage-${{ github.ref }}
defaults: { run: { shell: bash } }

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0 }
      - { id: pages, uses: actions/configure-pages@v6 }
      - run: cargo install --locked --path .

      - name: Report
        env: { SITE: "${{ steps.pages.outputs.base_url }}", BEFORE: "${{ github.event.before }}" }
        run: |
          for file in covsite-history.json baseline.json.gz; do
            # Before the first deployment there is none. Any other failure must not restart the history.
            status=$(curl -sSL --retry 3 -o "$file" -w '%{http_code}' "$SITE/$file?run=$GITHUB_RUN_ID")
            case $status in 200) ;; 404) rm -f "$file" ;; *) echo "$SITE/$file answered $status"; exit 1 ;; esac
          done
          set -- sample-reports --source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_SHA/{path}#L{line}"
          if [ -f baseline.json.gz ]; then set -- "$@" --baseline baseline.json.gz; fi
          if [ -n "$GITHUB_BASE_REF" ]; then set -- "$@" --since "origin/$GITHUB_BASE_REF" --fail-under-patch 80
          elif git merge-base "$BEFORE" HEAD &> /dev/null; then set -- "$@" --since "$BEFORE"; fi
          covsite summary "$@" --quiet --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          if [ -n "$GITHUB_BASE_REF" ]; then covsite summary "$@" --quiet --format github || true; fi
          covsite build "$@" -o site --history covsite-history.json
          covsite export sample-reports --quiet --format json | gzip > site/baseline.json.gz

      # Also after a failed gate, so that the site can be downloaded and read.
      - uses: actions/upload-pages-artifact@v5
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with: { path: site }

  deploy:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions: { pages: write, id-token: write }
    environment: { name: github-pages, url: "${{ steps.deployment.outputs.page_url }}" }
    steps:
      - { id: deployment, uses: actions/deploy-pages@v5 }
