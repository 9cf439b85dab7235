# Measures coverage, gates and annotates pull requests, and publishes main. Copy this to .github/workflows/ and change
# the two marked places. To publish, set Settings > Pages > Source to "GitHub Actions".
name: Coverage
on:
  push: { branches: [main] }
  pull_request:
permissions: { contents: read, pages: read, pull-requests: write }
# Runs on main take turns, so that each sees the history of the one before.
concurrency: coverage-${{ github.ref }}
defaults: { run: { shell: bash } }

jobs:
  build:
    runs-on: ubuntu-latest
    outputs: { site: "${{ steps.pages.outputs.base_url }}" }
    env: # Change: set these variables to the address of covsite's repository, and to one of its commits.
      REPOSITORY: ${{ vars.COVSITE_REPOSITORY }}
      REVISION: ${{ vars.COVSITE_REVISION }}
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0 }
      # It fails where Pages is off. Then there is no baseline or history, and nothing is deployed.
      - { id: pages, uses: actions/configure-pages@v6, continue-on-error: true }
      - id: cache
        uses: actions/cache@v5
        with: { path: ~/.cargo/bin/covsite, key: "covsite-${{ runner.os }}-${{ env.REVISION }}" }
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$REPOSITORY" --rev "$REVISION" covsite

      - name: Measure
        env: { SITE: "${{ steps.pages.outputs.base_url }}", BEFORE: "${{ github.event.before }}" }
        run: |
          for file in covsite-history.json baseline.json.gz; do
            [ -n "$SITE" ] || break
            # Before the first deployment there is none. Any other failure must not restart the history.
            status=$(curl -sSL --retry 3 -o "$file" -w '%{http_code}' "$SITE/$file?run=$GITHUB_RUN_ID")
            case $status in 200) ;; 404) rm -f "$file" ;; *) echo "$SITE/$file answered $status"; exit 1 ;; esac
          done
          set -- --source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_SHA/{path}#L{line}"
          if [ -f baseline.json.gz ]; then set -- "$@" --baseline baseline.json.gz; fi
          if [ -n "$GITHUB_BASE_REF" ]; then set -- "$@" --since "origin/$GITHUB_BASE_REF" --fail-under-patch 80
          elif git merge-base "$BEFORE" HEAD &> /dev/null; then set -- "$@" --since "$BEFORE"; fi
          result=0
          # Change: put your arguments for cmake or meson setup after a `--`.
          covsite measure "$@" -o site --history covsite-history.json || result=$?
          covsite summary reports "$@" --quiet --format markdown | tee -a "$GITHUB_STEP_SUMMARY" > "$RUNNER_TEMP/coverage.md" || true
          if [ -n "$GITHUB_BASE_REF" ]; then covsite summary reports "$@" --quiet --format github || true; fi
          [ "$result" = 0 ] || exit "$result"
          covsite export reports --quiet --format json | gzip > site/baseline.json.gz

      - name: Comment
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        continue-on-error: true # A fork's token cannot write.
        env: { GH_TOKEN: "${{ github.token }}", NUMBER: "${{ github.event.number }}" }
        run: |
          mark='<!-- covsite -->' issues="repos/$GITHUB_REPOSITORY/issues"
          text=$(cat "$RUNNER_TEMP/coverage.md" || true)
          body=$(printf '%s\n%s' "$mark" "${text:-Coverage could not be measured; see the log.}")
          own=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id"
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1)
          if [ -n "$id" ]; then gh api --silent -X PATCH "$issues/comments/$id" -f body="$body"
          else gh api --silent -X POST "$issues/$NUMBER/comments" -f body="$body"; fi

      # Also after a failed gate, so that the site can be downloaded and read.
      - uses: actions/upload-pages-artifact@v5
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with: { path: site }

  deploy:
    if: github.event_name == 'push' && needs.build.outputs.site != ''
    needs: build
    runs-on: ubuntu-latest
    permissions: { pages: write, id-token: write }
    environment: { name: github-pages, url: "${{ steps.deployment.outputs.page_url }}" }
    steps:
      - { id: deployment, uses: actions/deploy-pages@v5 }
