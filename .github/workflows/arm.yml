# The tests and the benchmarks on real Arm cores.
name: Arm

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Tests
        run: scripts/test-arm
      - name: Variants of this CPU
        run: cargo run --release -p simd-examples
      - name: Benchmarks
        if: github.event_name != 'pull_request'
        shell: bash
        run: scripts/benchmark | tee benchmarks.md
      - uses: actions/upload-artifact@v4
        if: github.event_name != 'pull_request'
        with:
          name: benchmarks-${{ matrix.runner }}
          path: benchmarks.md
