name: Release

# A tag drafts a release. Run by hand, it only builds. docs/releasing.md has the steps.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # On Debian 12, since a binary needs a C library about as new as its builder's.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          # So that it runs where Visual C++'s runtime isn't installed.
          - { platform: win32-x64, runner: windows-2025, suffix: .exe, flags: -C target-feature=+crt-static }
    env:
      BINARY: lazysql${{ matrix.suffix }}
      PLATFORM: ${{ matrix.platform }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --locked --release -p lazysql-cli
      - run: node scripts/smoke.mjs "target/release/$BINARY"
      - name: Gather the binary and its notices
        run: |
          mkdir -p "builds/$PLATFORM"
          cp "target/release/$BINARY" LICENSE "builds/$PLATFORM"
          node scripts/licences.mjs "builds/$PLATFORM/NOTICES.md"
      - uses: actions/upload-artifact@v4
        with:
          name: build-${{ matrix.platform }}
          path: builds
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: build-*
          merge-multiple: true
          path: builds
      - run: scripts/pack-release builds release
      - run: node npm/test.mjs builds/linux-x64/lazysql
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release

  draft:
    if: github.ref_type == 'tag'
    needs: [test, pack]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Draft the release, if the tag is the version that was built
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          test "$GITHUB_REF_NAME" = "v$(jq -r .version server.json)"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
