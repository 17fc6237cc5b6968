# shellcheck shell=bash
# Source this after tools/env.sh, on x86 Linux, to build for other machines.

# Usage: need_rust_for TARGET
# Keeps the Rust on the PATH if it has the target, as after `rustup target add`. Otherwise takes conda-forge's.
need_rust_for() {
  local version=1.94.0 place=$CHOMP_CACHE/cross-rust
  [ -d "$(rustc --print target-libdir --target "$1")" ] && return
  if [ ! -d "$place/lib/rustlib/$1" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "Missing: Rust for $1. Run: rustup target add $1. Or install micromamba, and run this again." >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$place" --override-channels --channel conda-forge "rust=$version" \
      "rust-std-aarch64-unknown-linux-gnu=$version" "rust-std-aarch64-apple-darwin=$version" >&2 || return
  fi
  export PATH=$place/bin:$PATH
}

# Builds with `--target "$CHOMP_TARGET"` are then for 64-bit ARM Linux, and cargo runs them in an emulator.
use_arm_linux() {
  CHOMP_TARGET=aarch64-unknown-linux-gnu
  need "a C++ compiler for ARM" g++-aarch64-linux-gnu command -v aarch64-linux-gnu-g++ &&
    need "an emulator of ARM" qemu-user command -v qemu-aarch64 &&
    need_rust_for $CHOMP_TARGET || return
  ROCKSDB_LIB_DIR=$(CXX=aarch64-linux-gnu-g++ "$CHOMP_ROOT/tools/build-rocksdb" "$CHOMP_CACHE") || return
  export ROCKSDB_LIB_DIR QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
  export BINDGEN_EXTRA_CLANG_ARGS_aarch64_unknown_linux_gnu=-I$QEMU_LD_PREFIX/include
}

# Usage: emulated PROGRAM SCRIPT
# Writes a script that runs an ARM program.
emulated() {
  mkdir -p "$(dirname "$2")"
  printf '#!/bin/sh\nexec %q -L %q %q "$@"\n' "$(command -v qemu-aarch64)" "$QEMU_LD_PREFIX" "$1" >"$2"
  chmod +x "$2"
}
