#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."

usage() {
  cat <<END
Builds the libFuzzer targets with ASan and UBSan, and runs each in turn. It installs what is missing.

  tools/fuzz.sh [--seconds N] [TARGET...]

  --seconds N   of CPU time for each target (180)
  TARGET        all by default: $(all_targets | xargs)

What a run learns stays in build/fuzz/runs/TARGET for the next, beside its log and any input that failed.
END
}

all_targets() { basename -a tests/fuzz/seeds/*/; }

refuse() {
  echo "fuzz.sh: $1" >&2
  usage >&2
  exit 2
}

# Inputs stay small: more are tried in the time, and no rule here needs a long one.
fuzz() (
  local target=$1 run=$2
  mkdir -p "$run/corpus"
  ulimit -S -t "$seconds"
  FUZZ_TARGET=$target exec build/fuzz/test-bin/fuzzer "$run/corpus" \
    "tests/fuzz/seeds/$target" -dict="tests/fuzz/dictionaries/$target.dict" -artifact_prefix="$run/" -max_len=4096 \
    -timeout=60 -print_funcs=0 -print_final_stats=1 2>"$run/log"
)

summarise() {
  awk -v target="$1" '
    $3 == "cov:" { edges = $4 }
    $1 == "stat::number_of_executed_units:" { printf "%-12s %10d inputs, %5d edges reached\n", target, $2, edges }
  ' "$2"
}

report_failure() {
  local target=$1 log=$2
  grep -v '^[#"]' "$log" | tail -n 60 >&2
  cat >&2 <<END

$target failed; the whole log is $log. To repeat it:
  FUZZ_TARGET=$target build/fuzz/test-bin/fuzzer $(sed -n 's/.*Test unit written to //p' "$log")
With the fix, add a test beside the parser's others.
END
}

seconds=180
targets=()
while (($# > 0)); do
  case $1 in
    -h | --help) usage && exit 0 ;;
    --seconds)
      [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || refuse "--seconds needs a whole number above 0"
      seconds=$2
      shift
      ;;
    *)
      [[ $1 =~ ^[a-z_]+$ && -d tests/fuzz/seeds/$1 ]] || refuse "there is no target or flag $1"
      targets+=("$1")
      ;;
  esac
  shift
done
((${#targets[@]} > 0)) || mapfile -t targets < <(all_targets)

tools/install-deps.sh --fuzz
cmake --log-level=WARNING --preset fuzz >/dev/null
cmake --build build/fuzz --target fuzzer --parallel "${JOBS:-2}" >&2

status=0
for target in "${targets[@]}"; do
  run=build/fuzz/runs/$target
  if fuzz "$target" "$run"; then
    summarise "$target" "$run/log"
  else
    report_failure "$target" "$run/log"
    status=1
  fi
done
exit "$status"
