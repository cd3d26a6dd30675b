# Measures new builds, keeps the results on the `results` branch, and publishes the report.
name: publish

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: publish

defaults:
  run:
    shell: bash

jobs:
  # Runs code from wheels, so it gets no right to write and keeps no token on disk.
  measure:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      UV_TORCH_BACKEND: cpu
      REPRO_MATRIX_CACHE_BUDGET: 10GB
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install tools
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq elfutils gdb
          pipx install nox
      - name: Gather the earlier results
        run: .github/earlier-results.sh shard
      - name: Measure new builds
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          status=0
          for profile in default jaxlib; do
            nox -s matrix -- --profile "$profile" --only-new --shard "$SHARD" --results shard --reports scratch || status=$?
          done
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          retention-days: 3

  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - name: Install tools
        run: pipx install nox
      - name: Merge the shards and write the report
        run: |
          .github/earlier-results.sh earlier
          # Several artifacts get a folder each, a single one is unpacked into shards/ itself, and there may be none.
          mkdir -p shards
          mapfile -t uploaded < <(find shards -name '*.jsonl' -printf '%h\n' | sort -u)
          nox -s merge -- earlier "${uploaded[@]}" --results merged
          nox -s report -- --results merged --baseline earlier --reports site
          cat site/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the results
        run: |
          export GIT_INDEX_FILE="$RUNNER_TEMP/results-index"
          git --work-tree merged add --all
          parent=$(git rev-parse --verify --quiet origin/results || true)
          commit=$(git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit-tree "$(git write-tree)" ${parent:+-p "$parent"} -m "Add the results of $(date -u +%F)")
          git push origin "$commit:refs/heads/results"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: report
    if: ${{ !cancelled() && needs.report.result == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
