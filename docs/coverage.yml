# Measures coverage, reports on pull requests, and publishes main to GitHub Pages.
# Copy this to .github/workflows/, change the two marked steps, and set
# Settings > Pages > Source to "GitHub Actions".
name: Coverage

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# Runs on main take turns, so that each sees the history of the one before.
concurrency:
  group: coverage-${{ github.ref }}

env:
  REPORTS: reports
  # Change this if the site has a domain of its own.
  SITE_URL: https://${{ github.repository_owner }}.github.io/${{ github.event.repository.name }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is its base.
          fetch-depth: 2

      # Change: the address of covsite's repository.
      - name: Install covsite
        run: cargo install --locked --git "${{ vars.COVSITE_REPOSITORY }}" covsite

      # Change: your own build and tests.
      - name: Measure
        run: |
          cmake -B build -DCMAKE_C_FLAGS=--coverage -DCMAKE_CXX_FLAGS=--coverage
          cmake --build build --parallel
          covsite run build --ctest -o "$REPORTS"

      - name: Fetch the published history and baseline
        run: |
          for file in covsite-history.json baseline.json.gz; do
            status=$(curl --silent --show-error --location --retry 3 --output "$file" --write-out '%{http_code}' "$SITE_URL/$file?run=$GITHUB_RUN_ID")
            # Before the first deployment there is none. Any other failure must not restart the history.
            case "$status" in
              200) ;;
              404) rm -f "$file" ;;
              *) echo "$SITE_URL/$file answered $status" >&2; exit 1 ;;
            esac
          done

      - name: Build the site and judge the gates
        run: |
          flags=(--source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_SHA/{path}#L{line}")
          if git diff HEAD^ HEAD > change.diff; then
            flags+=(--diff change.diff)
            if [ "$GITHUB_EVENT_NAME" = pull_request ]; then flags+=(--fail-under-patch 80); fi
          fi
          if [ -f baseline.json.gz ]; then flags+=(--baseline baseline.json.gz); fi
          status=0
          covsite build "$REPORTS" -o site --history covsite-history.json "${flags[@]}" || status=$?
          covsite summary "$REPORTS" --quiet --format markdown "${flags[@]}" >> "$GITHUB_STEP_SUMMARY" || true
          covsite export "$REPORTS" --quiet --format json | gzip > site/baseline.json.gz
          exit "$status"

      # Also after a failed gate, so that the site can be downloaded and read.
      - uses: actions/upload-pages-artifact@v5
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with:
          path: site

  deploy:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
