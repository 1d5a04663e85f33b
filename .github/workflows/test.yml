name: Test

on:
  push:
    branches: [main]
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
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - if: runner.os == 'Linux'
        # The runner has git, and Chrome for the browser tests.
        run: |
          sudo apt-get update
          sudo apt-get install -y tmux strace zsh fish iproute2 openssh-client openssh-server rclone
      - if: runner.os == 'macOS'
        run: brew install tmux
      - run: npm run -s lint
      - run: npm run -s typecheck
      - run: npm test
        env:
          TEST_PACKAGES: "1"
