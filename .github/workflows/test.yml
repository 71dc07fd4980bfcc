name: Test

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The oldest supported, so that a new release's lints don't fail an old change.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  everything:
    name: Everything, on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default --no-self-update
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lazysql
          key: linux-${{ hashFiles('**/Cargo.lock', 'scripts/install-test-servers') }}
      - name: Let the tests' own servers and namespaces work
        # Ubuntu confines unprivileged namespaces, and a MariaDB whose data is outside /var/lib.
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          sudo apt-get purge -y 'mysql-server*' 'mysql-client*'
          sudo aa-teardown || true
      - run: .ci/run
        env:
          # Ubuntu's own Chromium is a snap.
          CHROMIUM: /usr/bin/google-chrome

  crates:
    name: Install from the packaged crates
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/check-crates

  # These runners have no database servers, and the command line's tests need Unix.
  others:
    name: Without servers, on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default --no-self-update
      - run: cargo clippy --locked -- -D warnings
      - run: cargo build --locked
      - run: node scripts/smoke.mjs target/debug/lazysql
      - if: runner.os == 'macOS'
        run: node npm/test.mjs target/debug/lazysql
      - run: cargo test --locked --no-fail-fast --lib
      - run: "cargo test --locked --test behaviour sqlite::"
