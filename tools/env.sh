# shellcheck shell=bash
# Source this before running cargo. It installs what the build lacks, compiles RocksDB once into a cache
# outside the checkout, and points every cargo profile and clippy at that one library.

CHOMP_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CHOMP_CACHE=${CHOMP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/chomp}

# Usage: need WHAT "DEBIAN PACKAGES" CHECK...
need() {
  local what=$1 packages=$2 sudo=
  shift 2
  "$@" >/dev/null 2>&1 && return
  if ! command -v apt-get >/dev/null; then
    echo "Missing: $what. Install it (on Debian: $packages), then run this again." >&2
    return 1
  fi
  if [ "$(id -u)" != 0 ]; then
    sudo=sudo
    command -v sudo >/dev/null || { echo "Missing: $what. As root, run: apt-get install $packages" >&2; return 1; }
  fi
  echo "Installing $what: apt-get install $packages" >&2
  $sudo apt-get update -qq >&2 || return
  # shellcheck disable=SC2086 # a list of packages
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >&2
}

has_libclang() {
  [ -n "${LIBCLANG_PATH:-}" ] || [ "$(uname)" = Darwin ] && return
  # bindgen needs both the library and clang's own headers.
  compgen -G '/usr/lib*/llvm*/lib*/libclang[.-]*so*' || compgen -G '/usr/lib*/libclang[.-]*so*' || return
  compgen -G '/usr/lib*/llvm*/lib*/clang/*/include/stdbool.h' || compgen -G '/usr/lib*/clang/*/include/stdbool.h'
}

has_mpi() { command -v mpicc && command -v mpirun; }

need_mpi() { need MPI "libopenmpi-dev openmpi-bin" has_mpi; }

# Ubuntu's chromium-browser can be a stub, so ask it to run.
has_chromium() { chromium --version || chromium-browser --version || google-chrome --version || "Google Chrome" --version; }

has_firefox() { firefox-esr --version || firefox --version; }

# A Mac keeps its browsers off the PATH.
[ "$(uname)" != Darwin ] || PATH="$PATH:/Applications/Google Chrome.app/Contents/MacOS:/Applications/Firefox.app/Contents/MacOS"

need_node() {
  need Node.js "nodejs npm" command -v npm || return
  local project=$CHOMP_ROOT/tests/browser
  [ "$project/node_modules" -nt "$project/package-lock.json" ] || npm --prefix "$project" ci --silent --no-audit --no-fund
}

has_python() { python3 -c 'import sys, ensurepip, venv; sys.exit(sys.version_info < (3, 10))'; }

# Sets CHOMP_PYTHON_TOOLS to a directory that has maturin, ruff and mypy.
need_python() {
  need "Python 3.10 or later" "python3 python3-venv" has_python || return
  local wanted=$CHOMP_ROOT/tools/python-tools.txt place=$CHOMP_CACHE/python-tools
  if ! cmp -s "$wanted" "$place/installed.txt" || ! "$place/bin/python" -c '' 2>/dev/null; then
    python3 -m venv --clear "$place" && "$place/bin/pip" install --quiet -r "$wanted" && cp "$wanted" "$place/installed.txt" || return
  fi
  export CHOMP_PYTHON_TOOLS=$place/bin
  # A build that always sees the same interpreter is not repeated.
  export PYO3_PYTHON=$place/bin/python
}

use_cached_rocksdb() {
  # Elsewhere the crate compiles its own copy, with that system's defines.
  [ "$(uname) $(getconf LONG_BIT)" = "Linux 64" ] || return 0
  ROCKSDB_LIB_DIR=$("$CHOMP_ROOT/tools/build-rocksdb" "$CHOMP_CACHE") || return
  export ROCKSDB_LIB_DIR ROCKSDB_STATIC=1
}

if ! command -v cargo >/dev/null; then
  echo "Missing: Rust 1.91 or later. Install it with rustup, then run this again." >&2
  false
else
  need "a C++ compiler" g++ command -v c++ &&
    need libclang libclang-dev has_libclang &&
    use_cached_rocksdb
fi
