name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/latest/download

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - name: The tag is the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm test
        env:
          TEST_PACKAGES: "1"

  # Each archive is built on its own platform, which is what re-signs the macOS ones, and is then installed and used.
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: darwin-arm64, os: macos-15 }
          - { target: darwin-x64, os: macos-15-intel }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
          - { target: linux-arm64-musl, os: ubuntu-24.04-arm }
          - { target: linux-x64, os: ubuntu-24.04 }
          - { target: linux-x64-musl, os: ubuntu-24.04 }
          - { target: windows-arm64, os: windows-11-arm }
          - { target: windows-x64, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
      TEST_RELEASE_DIR: dist/release
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: npm run -s release -- "$TARGET" --url "$RELEASE_URL"
      - name: Smoke test
        if: ${{ !endsWith(matrix.target, '-musl') }}
        run: npm test -- test/features/upkeep/release.test.ts
      - name: Smoke test on Alpine
        if: endsWith(matrix.target, '-musl')
        run: |
          rm -rf node_modules
          docker run --rm -v "$PWD:/project" -w /project -e TEST_RELEASE_DIR node:20-alpine \
            npm test -- test/features/upkeep/release.test.ts
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/release/cw-*.tar.gz
          if-no-files-found: error

  publish:
    needs: [check, build]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - uses: actions/download-artifact@v8
        with:
          path: dist/release
          merge-multiple: true
      - run: npm run -s release -- --assemble --url "$RELEASE_URL"
      - uses: actions/attest-build-provenance@v4
        with:
          subject-checksums: dist/release/SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
