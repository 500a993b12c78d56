# Runs the unit tests and the tutorial on each system that steadyplan is built for.
name: test

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # The tests use these engines where there is no conda. The actions' wrappers would be launchers.
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_version: 1.11.5
          tofu_wrapper: false
      - name: Use a temporary directory with a short path and no link in it
        run: printf '%s=%s\n' TMPDIR "$RUNNER_TEMP" TMP "$RUNNER_TEMP" TEMP "$RUNNER_TEMP" >>"$GITHUB_ENV"
      - name: Install the providers
        run: go run ./test/testkit/cmd/install
      - name: Unit tests
        run: go test -timeout 40m ./cmd/... ./internal/...
      - name: Tutorial
        if: ${{ !cancelled() }}
        run: go test ./test/manual -run 'TestTranscripts/docs/tutorial'
