# shellcheck shell=bash disable=SC2034,SC2154
# Checks that a program behaves the same after all passes and `-O2`. The script that sources this sets $compiler.
#
# A prepared program is a directory. Its file `expected` has the program's output, and each variant is a subdirectory of
# modules that irlog reads one at a time: `whole` has the linked program, `per-file` has its files, and `whole.O2` and
# `per-file.O2` have those after `opt -O2`.

passes=replace-alloca,simplify-values,rewrite-out-arguments,infer-address-spaces,mark-noclobber
variants=(whole whole.O2 per-file per-file.O2)
job_count=$(nproc)

# run_in_parallel FUNCTION ARGUMENT...: calls FUNCTION on each ARGUMENT, $job_count at a time. It fails if a call does.
run_in_parallel() {
  local argument running_count=0
  for argument in "${@:2}"; do
    if ((running_count < job_count)); then running_count=$((running_count + 1)); else wait -n; fi
    "$1" "$argument" &
  done
  for (( ; running_count > 0; running_count--)); do wait -n; done
}

# run_program CPU_SECONDS EXECUTABLE: the limit is on CPU time, so that the result does not depend on the machine's load.
run_program() {
  (ulimit -c 0 -t "$1" && timeout 600 "$2" </dev/null) 2>/dev/null
}

# record_output PROGRAM CPU_SECONDS: writes PROGRAM/expected, from PROGRAM/whole with no optimisation.
record_output() {
  "$compiler" -w -O0 "$1"/whole/*.bc -o "$1/reference" || exit
  run_program "$2" "$1/reference" >"$1/expected" && rm "$1/reference"
}

# add_optimised_variants PROGRAM
add_optimised_variants() {
  local variant module
  for variant in whole per-file; do
    mkdir "$1/$variant.O2"
    for module in "$1/$variant"/*.bc; do opt-22 -O2 "$module" -o "$1/$variant.O2/${module##*/}"; done
  done
}

# find_error VARIANT_DIRECTORY BUILD_DIRECTORY: builds and runs one variant, and prints the step that failed, if any.
find_error() {
  local module
  for module in "$1"/*.bc; do
    "$irlog" opt -j1 --passes=$passes --remarks "$module" -o "$2/${module##*/}" 2>>"$2/log" ||
      { echo "irlog failed on ${module##*/}" && return; }
  done
  # clang optimises each module alone, with the pipeline of `opt -O2`, and links the object files.
  "$compiler" -w -O2 "$2"/*.bc -o "$2/program" 2>>"$2/log" || { echo "clang failed" && return; }
  run_program 60 "$2/program" >"$2/output" || { echo "the program exited with status $?" && return; }
  cmp -s "$2/output" "$1/../expected" || echo "the output differs"
}

# check_variant VARIANT_DIRECTORY: appends "VARIANT EDIT_COUNT IS_WRONG" to $work/results.
check_variant() {
  local build error
  build=$(mktemp -d)
  error=$(find_error "$1" "$build")
  echo "${1##*/} $(grep -c ': done: ' "$build/log") $((${#error} > 0))" >>"$work/results"
  if [ -z "$error" ]; then
    rm -r "$build"
  else
    mkdir "$build/input" && cp "$1"/*.bc "$1/../expected" "$build/input"
    echo "${1#"$cache"/}: $error; the files are in $build" >&2
  fi
}

# check_programs NAME...: checks each variant of those programs in $cache, and prints a summary. It fails if a variant is
# wrong, or if the passes made no edit, as the check would then be vacuous.
check_programs() {
  local name directories=()
  for name; do directories+=("${variants[@]/#/$cache/$name/}"); done
  run_in_parallel check_variant "${directories[@]}"
  awk -v expected_count=${#directories[@]} '
    { kind = $1 ~ /^whole/ ? "whole" : "per-file"; count[kind]++; edits[kind] += $2; wrong[kind] += $3 }
    END {
      printf "whole program: %d of %d modules wrong, after %d edits\n", wrong["whole"], count["whole"], edits["whole"]
      printf "per file: %d of %d builds wrong, after %d edits\n", wrong["per-file"], count["per-file"], edits["per-file"]
      exit NR != expected_count || wrong["whole"] || wrong["per-file"] || !edits["whole"] || !edits["per-file"]
    }' "$work/results"
}

# parse_options ARGUMENT...: sets $work, $cache, $should_check and the array $operands.
parse_options() {
  local option
  work=$(mktemp -d)
  trap 'wait; rm -rf "$work"' EXIT
  cache=$work/cache should_check=true
  while getopts c:j:p option; do
    case $option in
    c) cache=$(realpath -m "$OPTARG") ;;
    j) job_count=$OPTARG ;;
    p) should_check=false ;;
    *) exit 2 ;;
    esac
  done
  operands=("${@:OPTIND}")
  mkdir -p "$cache"
}

# find_irlog COMMAND: sets $irlog to an absolute path.
find_irlog() {
  irlog=$(type -P "$1") || { echo "command not found: $1" >&2 && exit 2; }
  irlog=$(realpath "$irlog")
}
