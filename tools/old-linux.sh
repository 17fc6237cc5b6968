# shellcheck shell=bash
# Source this after tools/env.sh. Builds with `--target "$CHOMP_TARGET"` then run on glibc 2.28, as RHEL and Rocky 8 have
# it, and need no libstdc++. The compiler and that glibc's headers come from conda-forge.

CHOMP_GLIBC=2.28
CHOMP_TARGET=$(rustc --print host-tuple)

use_old_linux() {
  local machine platform place=$CHOMP_CACHE/glibc-$CHOMP_GLIBC
  machine=$(uname -m)
  platform=linux-${machine/x86_64/64}
  local tool=$place/bin/$machine-conda-linux-gnu
  if [ ! -x "$tool-g++" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "Missing: micromamba, which fetches the compiler for older systems. Install it, then run this again." >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$place" --override-channels --channel conda-forge \
      "gxx_impl_$platform=13" "sysroot_$platform=$CHOMP_GLIBC" >&2 || return
  fi
  CHOMP_SYSROOT=$("$tool-gcc" -print-sysroot)
  CHOMP_OLD_LIBGCC_DIR=$(dirname "$("$tool-gcc" -print-file-name=libgcc_s.so.1)")

  # The linker takes the first libstdc++ on its path, and this directory has only the static one.
  mkdir -p "$place/static"
  ln -sf "$("$tool-g++" -print-file-name=libstdc++.a)" "$place/static/"
  # The compiler's own settings would send every binary back to this directory for its libraries.
  "$tool-gcc" -dumpspecs >"$place/plain.specs"

  ROCKSDB_LIB_DIR=$(CXX=$tool-g++ "$CHOMP_ROOT/tools/build-rocksdb" "$CHOMP_CACHE") || return
  local target=${CHOMP_TARGET//-/_}
  export ROCKSDB_LIB_DIR "CC_$target=$tool-gcc" "CXX_$target=$tool-g++"
  export "CARGO_TARGET_${target^^}_LINKER=$tool-gcc"
  export "CARGO_TARGET_${target^^}_RUSTFLAGS=-L native=$place/static -C link-arg=-specs=$place/plain.specs"
}

# Runs a program with that glibc. This system's libgcc may need a newer one, so the compiler's stands in for it.
run_on_old_linux() {
  "$CHOMP_SYSROOT/lib64/ld-$CHOMP_GLIBC.so" --library-path "$CHOMP_SYSROOT/lib64:$CHOMP_OLD_LIBGCC_DIR" "$@"
}

# Fails if a program or library needs more than that system has.
check_fits_old_linux() {
  local newest needs
  needs=$(readelf --dynamic --version-info --wide "$1")
  newest=$(grep -o 'GLIBC_[0-9.]\+' <<<"$needs" | cut -d_ -f2 | cat - <(echo $CHOMP_GLIBC) | sort --version-sort | tail -1)
  if [ "$newest" != $CHOMP_GLIBC ]; then
    echo "$1 needs glibc $newest." >&2
    return 1
  fi
  if grep -E 'NEEDED|RPATH|RUNPATH' <<<"$needs" | grep -vE '\[(ld-linux[^]]*|lib(c|m|dl|rt|util|pthread|gcc_s)\.so[.0-9]*)\]' >&2; then
    echo "$1 needs the above, which users may lack." >&2
    return 1
  fi
}

use_old_linux
