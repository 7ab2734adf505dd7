# Builds a wheel and a VS Code package for each platform, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: windows-2025, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --strip --out packages
          rust-toolchain: stable
          manylinux: "2_28"
      - name: Try the wheel
        run: |
          pip install --no-index packages/*.whl
          aem-check examples/office
      # The wheel's program runs on older systems than one built here would.
      - name: Put its program in the extension
        run: |
          python -m zipfile --extract packages/*.whl unpacked
          npm --prefix editors/vscode ci
          editors/vscode/bundle ${{ matrix.platform }} unpacked/*.data/scripts/aem${{ matrix.suffix }}
          mkdir upload
          cp packages/*.whl editors/vscode/dist/*.vsix upload
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: upload

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions: { contents: write }
    steps:
      - uses: actions/download-artifact@v4
        with: { path: packages, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" packages/*
        env:
          GH_TOKEN: ${{ github.token }}
