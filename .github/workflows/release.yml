# Builds the binaries and wheels of a tagged release, and attaches them to a draft. It has never been run.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - name: Build and pack the binary
        run: |
          cargo build --release --locked --package musicc-cli
          target/release/musicc experiment fixtures/experiment/tiny.toml -o "$RUNNER_TEMP/trial"
          name="musicc-$GITHUB_REF_NAME-$TARGET"
          mkdir -p dist "$name"
          cp target/release/musicc README.md LICENSE NOTICE musicc-*/data/LICENSE-* "$name"
          tar -czf "dist/$name.tar.gz" "$name"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - name: Test the wheel
        run: |
          pip install dist/*.whl pytest matplotlib
          pytest
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
