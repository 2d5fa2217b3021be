name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash # with pipefail

env:
  DVC_NO_ANALYTICS: "1"
  MLFLOW_DISABLE_TELEMETRY: "true"

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: make lint
      - run: make test-all

  quick:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.13"}
          - {os: macos-latest, python: "3.11"}
          - {os: macos-latest, python: "3.13"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          python: ${{ matrix.python }}
      - run: make test

  metrics:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      diff: ${{ steps.gate.outputs.diff }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the gate reads the messages of all commits since the base
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: make run
      - name: Compare the metrics with the base's
        id: gate
        env:
          # A pull request is checked out merged into its base, so HEAD~1 is the base's tip.
          # A push may hold many commits; a first or forced one has no earlier tip to go by.
          BASE: ${{ github.event_name == 'push' && (github.event.created && 'HEAD' || !github.event.forced && github.event.before) || 'HEAD~1' }}
        run: |
          status=0
          diff=$(.venv/bin/bearing-rul gate "$BASE") || status=$?
          echo "$diff" | tee -a "$GITHUB_STEP_SUMMARY"
          printf 'diff<<END_OF_DIFF\n%s\nEND_OF_DIFF\n' "$diff" >> "$GITHUB_OUTPUT"
          exit "$status"

  # The only job that may write runs none of the pull request's code. A fork's token is
  # read-only, so its diff is in the job summary alone.
  comment:
    needs: metrics
    if: >-
      !cancelled() && needs.metrics.outputs.diff != ''
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Show the diff on the pull request
        env:
          DIFF: ${{ needs.metrics.outputs.diff }}
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body "$DIFF"
