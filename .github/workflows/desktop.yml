name: Desktop installers

# A tag adds them to the release that release.yml drafts. Run by hand, it only builds.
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
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runner, since a .deb needs a C library at least as new as its builder's.
          - { name: deb, runner: ubuntu-22.04 }
          - { name: nsis-and-msi, runner: windows-2025 }
          - { name: dmg, runner: macos-15 }
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - if: runner.os == 'Linux'
        run: |
          cargo build --locked --release -p lazysql-cli
          lazysql-desktop/scripts/package target/release/lazysql
          lazysql-desktop/scripts/test lazysql-desktop/target/release/bundle/deb/*.deb
      - if: runner.os == 'Windows'
        env:
          # So that it runs where Visual C++'s runtime isn't installed.
          RUSTFLAGS: -C target-feature=+crt-static
        run: |
          cargo build --locked --release -p lazysql-cli
          RUSTFLAGS='' lazysql-desktop/scripts/package target/release/lazysql.exe
      - if: runner.os == 'macOS'
        run: |
          rustup target add aarch64-apple-darwin x86_64-apple-darwin
          cargo build --locked --release -p lazysql-cli --target aarch64-apple-darwin --target x86_64-apple-darwin
          lipo -create -output target/lazysql target/{aarch64,x86_64}-apple-darwin/release/lazysql
          lazysql-desktop/scripts/package target/lazysql --target universal-apple-darwin
      - name: Gather the installers
        run: |
          mkdir installers
          shopt -s nullglob
          cp lazysql-desktop/target/{,universal-apple-darwin/}release/bundle/{deb,nsis,msi,dmg}/*.{deb,exe,msi,dmg} installers
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: installers
          if-no-files-found: error

  attach:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Add them to the draft, once there is one
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum lazysql_* >SHA256SUMS-desktop
          until gh release view "$GITHUB_REF_NAME" >/dev/null; do sleep 60; done
          gh release upload --clobber "$GITHUB_REF_NAME" ./*
