# Builds the wheels and the extension zips. A tag also makes a draft release of them.
# This workflow has never run, so the packages for Windows and macOS are untested.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # scripts/blender needs a mount namespace.
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/setup && scripts/package
      - run: .venv/bin/pytest tests/acceptance/test_packages.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-linux
          path: dist/*-manylinux_2_28_x86_64.whl
          if-no-files-found: error

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2022, macos-15, macos-15-intel]
        python: ["3.11", "3.13"]
        exclude:
          - { system: macos-15-intel, python: "3.13" } # Blender 4.5 is the last for Intel Macs.
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    env:
      CMAKE_GENERATOR: Ninja
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Windows'
        uses: ilammy/msvc-dev-cmd@v1
      - if: runner.os == 'Windows'
        run: printf '%s\n' CC=clang-cl CXX=clang-cl >>"$GITHUB_ENV"
      - run: >
          python -m pip wheel . --verbose --no-deps --wheel-dir dist
          -C cmake.define.SUPPLE_SELF_CONTAINED=ON -C cmake.define.CMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON
      - run: python -m pip install dist/*.whl && supple demo
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.system }}-${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error

  zips:
    needs: [linux, windows-and-macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          pattern: wheels-*
          merge-multiple: true
          path: dist
      - run: python -m pip install 'bpy~=4.5.0' && python scripts/lib/extension.py dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
