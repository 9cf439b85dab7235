# A tag such as v1.2.3 makes a draft release, with a binary and a wheel for each system. A run by hand only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # musl and Windows link their C library statically; macOS does not allow that.
        # musl copies memory slowly, so systems with glibc get a build of their own.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - run: python -m pip install 'maturin>=1.17,<2'

      - name: Build the wheel for glibc, guided by a profile
        if: endsWith(matrix.target, 'gnu')
        run: |
          sudo apt-get update && sudo apt-get install -y googletest
          python -m pip install 'maturin[zig]'
          bash .ci/guided-wheel "$TARGET" wheels

      - name: Build the wheel for musl
        if: endsWith(matrix.target, 'musl')
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          rustup target add "$TARGET"
          maturin build --target "$TARGET" --out wheels --compatibility musllinux_1_2

      - name: Build the wheel
        if: runner.os != 'Linux'
        run: maturin build --target "$TARGET" --out wheels

      - name: Install the wheel
        if: ${{ !endsWith(matrix.target, 'musl') }}
        run: python -m pip install --no-index wheels/*.whl && covsite --version

      - name: Pack the wheel's binary
        run: |
          name=covsite-$TARGET
          mkdir "$name" release
          python -m zipfile --extract wheels/*.whl unpacked
          install unpacked/*.data/scripts/covsite* "$name"
          cp README.md LICENSE-* "$name"
          cp wheels/*.whl release
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "release/$name.zip" "$name"
          else
            tar -czf "release/$name.tar.gz" "$name"
          fi

      - name: Build the sample
        run: '"./covsite-$TARGET/covsite" build sample-reports -o "$RUNNER_TEMP/site"'

      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("./covsite-$TARGET/covsite" --version)" = "covsite ${GITHUB_REF_NAME#v}"

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: release
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum covsite-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes covsite-* SHA256SUMS
