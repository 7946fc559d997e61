#!/bin/bash
# Builds the survey's libraries, or those that are named, as NAME.O0.bc and NAME.O2.bc, and prints those paths.
# It skips a library whose files exist. Needs Debian's clang-22 and llvm-22, and cargo and pip.
#
#     benches/survey/build.sh OUTPUT_DIRECTORY [NAME...]
set -euo pipefail
shopt -s extglob
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?missing OUTPUT_DIRECTORY}"
out=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source=benches/corpus/stages.sh
. "$here/../corpus/stages.sh"
# shellcheck source=benches/survey/libraries.sh
. "$here/libraries.sh"

# compile_library CLANG_ARGUMENT...: compiles each source file alone at both levels, and links the modules of each level.
compile_library() {
  local modules=$work/$library.modules level
  # `optnone` would make both `opt -O2` and irlog's passes skip every function.
  compile_files "$modules/O0" -O0 -g -Xclang -disable-O0-optnone -fdebug-compilation-dir=. "$@"
  compile_files "$modules/O2" -O2 "$@"
  for level in O0 O2; do
    llvm-link-22 "$modules/$level"/*.bc -o "$modules/$level.bc"
    mv "$modules/$level.bc" "$out/$library.$level.bc"
  done
}

libraries=("$@")
(($#)) || mapfile -t libraries < <(compgen -A function build_ | sed 's/^build_//')
for library in "${libraries[@]}"; do
  [ "$(type -t "build_$library")" = function ] || { echo "unknown library: $library" >&2 && exit 2; }
  if [ ! -f "$out/$library.O0.bc" ] || [ ! -f "$out/$library.O2.bc" ]; then
    echo "building $library" >&2
    cd "$work"
    "build_$library" >&2
  fi
  printf '%s\n' "$out/$library".{O0,O2}.bc
done
