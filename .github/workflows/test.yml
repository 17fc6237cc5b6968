name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/chomp
          key: ${{ matrix.system }}-${{ hashFiles('Cargo.lock', 'tools/build-rocksdb') }}
          restore-keys: ${{ matrix.system }}-
      # A newer Rust brings new lints, which would fail a build that has not changed.
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      - if: runner.os == 'macOS'
        run: brew install open-mpi shellcheck
      - run: .ci/run
