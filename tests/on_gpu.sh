#!/usr/bin/env bash
# tests/on_gpu.sh [STEP...] checks a build on a machine with an NVIDIA GPU. The steps are build,
# tests, memcheck, racecheck and bench; by default all run, even after one has failed.
# shellcheck disable=SC2317  # the steps are called by name
set -uo pipefail
cd "$(dirname "$0")/.." || exit
export PATH=$PATH:/usr/local/cuda/bin

step_build() {
  ./run info && cmake -B build -DGPUMR_BUILD_TESTS=ON &&
    cmake --build build --target all gpu_tests gpu_examples
}

# Without a card the tests would skip, and seem to pass.
need_gpu() { build/gpumr wordcount /dev/null --backend gpu; }

each_program() {
  local program failed=0
  need_gpu || return
  for program in build/tests/*_gpu_test; do
    echo "$program"
    "$@" "$program" --gtest_brief=1 '--gtest_filter=-*.Slow*' || failed=1
  done
  return "$failed"
}

# CTest has the command line's tests, but not the programs of the target gpu_tests.
step_tests() {
  each_program env && ctest --test-dir build --output-on-failure -R '^(cli|streaming|python)'
}

# Some tests ask for a device or an amount of memory that cannot be had.
sanitize() { each_program compute-sanitizer --report-api-errors no --error-exitcode 1 "$@"; }
step_memcheck() { sanitize --tool memcheck; }
step_racecheck() { sanitize --tool racecheck; }

step_bench() { need_gpu && ./run bench; }

(($#)) || set -- build tests memcheck racecheck bench
summary=() status=0
for step; do
  if "step_$step"; then summary+=("$step passed"); else summary+=("$step FAILED") status=1; fi
done
printf '%s\n' "${summary[@]}"
exit "$status"
