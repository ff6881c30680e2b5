# shellcheck shell=bash disable=SC2034,SC2154
# The stages of .ci/run. Each is a function stage_NAME that runs in the checkout's root under `set -e`.

ci_packages=(
  ccache clang clang-format clang-tidy libclang-rt-dev libbenchmark-dev mypy shellcheck python3-jsonschema
  python3-rfc3987 python3-yaml python3-venv file git-lfs man-db zsh
)

work=$root/build-ci
# Case sets and the SARIF schema, which are no part of the repository.
data=${MODELLINT_DATA:-$root/../shared}
# Debian's Python, which has the packages above.
python=/usr/bin/python3
skipped=77
seeds=$work/seeds
run_tests=(ctest --parallel "$(nproc)" --output-on-failure --no-tests=error --test-dir)

# The hook and a fresh clone build the same sources again, and both sanitizer builds the same generated code.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=${CCACHE_DIR:-$work/ccache} CCACHE_BASEDIR=$root
export CCACHE_NOHASHDIR=1 CCACHE_IGNOREOPTIONS=-Werror
export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime,pch_defines,time_macros
export CMAKE_GENERATOR=Ninja PYTHONDONTWRITEBYTECODE=1

skip() {
  echo "skipped: $*"
  exit "$skipped"
}

# Puts a program that Debian lacks on PATH. Without a way to get it, only a run outside CI goes on.
need_from_conda_forge() {
  local name=$1 version=$2
  has "$name" && return
  if [ ! -x "$work/$name/bin/$name" ]; then
    if ! has micromamba; then
      [ -z "${CI:-}" ] || die "install $name, or micromamba to fetch it"
      skip "install $name, or micromamba to fetch it"
    fi
    micromamba create --yes --quiet --prefix "$work/$name" --channel conda-forge "$name=$version"
  fi
  PATH=$PATH:$work/$name/bin
}

# Also those that are not added to Git yet.
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

configure() {
  local log
  log=$(cmake "$@" 2>&1) || { echo "$log" && return 1; }
}

# Without the line for each step.
build() { cmake --build "$@" --parallel "$(build_jobs)" | sed '/^\[[0-9]*\/[0-9]*\] /d'; }

integration() { (cd tests/integration && "$python" -m unittest --verbose "$@"); }

stage_build() {
  [ -f build/isal/libisal.a ] || scripts/build-isal build
  configure --preset release -DMODELLINT_WERROR=ON -DMODELLINT_BENCHMARKS=ON
  build build --target modellint modellint_tests
}

stage_test() { "${run_tests[@]}" build; }

stage_cases() {
  [ -d "$data/cases" ] || skip "there are no case sets in $data"
  local manifest group share status=0
  for manifest in "$data"/cases/{*,*/*}/cases.tsv "$data/corpus/cases.tsv"; do
    echo "${manifest#"$data"/}"
    # Of faults that were made at random, a few may be missed.
    case $manifest in
      *mutants/cases.tsv | */quantized/cases.tsv) share=(--at-least 97) ;;
      *) share=() ;;
    esac
    "$python" "$data/tools/score.py" build/modellint "$manifest" --disputed tests/disputed.tsv "${share[@]}" || status=1
  done
  for group in verdict keras tflite deploy growth; do
    echo "repro/$group"
    bash "$data/tools/reproduce.sh" build/modellint "$group" || status=1
  done
  return "$status"
}

stage_sarif() {
  local multitool=$work/multitool/node_modules/@microsoft/sarif-multitool-linux/Sarif.Multitool
  if [ ! -f "$multitool" ]; then
    npm install --silent --prefix "$work/multitool" @microsoft/sarif-multitool@5.7.0
    chmod +x "$multitool"
  fi
  SARIF_MULTITOOL=$multitool MODELLINT_DATA=$data integration validate_sarif
}

stage_bench() {
  build build --target modellint_bench
  build/modellint_bench --benchmark_list_tests | grep -c .
}

stage_hook() { integration build_hook wheel_hook build_with_pip; }

stage_packages() { integration build_packages; }

stage_format() { files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror; }

stage_python() {
  need_from_conda_forge ruff 0.16
  ruff check --no-cache .
  ruff format --no-cache --check --exclude '*.md' .
  local folder
  # Each folder is a program of its own, whose modules import each other by their bare names.
  for folder in tools tools/models tools/keras tools/tflite bench fuzz .ci; do
    files ":(glob)$folder/*.py" | xargs -0 --no-run-if-empty mypy --cache-dir "$work/mypy"
  done
  mypy --cache-dir "$work/mypy" --python-version 3.9 python
}

stage_shell() {
  git grep -lzE --untracked '^#(!.*(ba)?sh$| shellcheck shell=)' -- ':!tests' ':!fuzz' ':!examples' ':!*.md' |
    xargs -0 shellcheck --external-sources
  zsh -n packaging/modellint.zsh
}

# The release workflow, and the documented ones with the action of this checkout, so that their inputs are checked against it.
stage_actions() {
  need_from_conda_forge actionlint 1.7
  local trial=$work/workflows workflow
  rm -rf "$trial"
  git init --quiet "$trial"
  mkdir -p "$trial/.github/workflows"
  cp action.yml "$trial"
  cp .github/workflows/*.yml "$trial/.github/workflows"
  for workflow in docs/ci/github*.yml; do
    sed -E 's|uses: ./third_party/modellint|uses: ./|' "$workflow" > "$trial/.github/workflows/${workflow##*/}"
  done
  (cd "$trial" && actionlint -verbose)
  "$python" -c 'import sys, yaml; [yaml.safe_load(open(path)) for path in sys.argv[1:]]' docs/ci/*.yml
}

# The unity files take in every source file, at a fraction of the time that each would take alone.
stage_tidy() {
  configure -S . -B "$work/tidy" -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug -DMODELLINT_BENCHMARKS=ON \
    -DMODELLINT_FUZZERS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
  local headers
  mapfile -t headers < <(ninja -C "$work/tidy" -t targets all | grep -oE '^generated/[^:]*\.h')
  build "$work/tidy" --target "${headers[@]}"
  sed -nE 's/^ *"file": "(.*)",?$/\1/p' "$work/tidy/compile_commands.json" | grep -vF "$work/tidy/generated/" |
    xargs -d '\n' -n 1 -P "$(build_jobs)" clang-tidy -p "$work/tidy" --config-file .clang-tidy --quiet 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# The files that the tests write become the seeds of the next stage, which saves running them again.
stage_sanitizers() {
  rm -rf "$seeds"
  configure --preset sanitizers -DMODELLINT_WERROR=ON
  build build-sanitizers --target modellint_tests
  "$python" fuzz/make_seeds.py "$seeds" "${run_tests[@]}" build-sanitizers --label-exclude integration
}

# Given files, libFuzzer runs each once, and so does without the coverage that this build leaves out.
stage_fuzz() {
  [ -d "$seeds" ] || die "there are no seeds; the stage 'sanitizers' makes them"
  build build-sanitizers --target fuzzers
  local name inputs log=$work/fuzz.log status=0
  for name in $(basename -s _fuzzer.cc fuzz/*_fuzzer.cc); do
    inputs=("$seeds/$name"/*)
    [ -f "${inputs[0]}" ] || die "fuzz/make_seeds.py makes no seed for ${name}_fuzzer"
    echo "$name: ${#inputs[@]} seeds"
    if ! "build-sanitizers/${name}_fuzzer" -timeout=60 -artifact_prefix="$work/" "${inputs[@]}" &> "$log"; then
      # From the seed that broke it on.
      tac "$log" | sed -n '1,/^Running: /p' | tac
      status=1
    fi
  done
  return "$status"
}

stage_tsan() {
  configure --preset tsan
  build build-tsan --target modellint_tests
  build-tsan/modellint_tests --gtest_brief=1 \
    --gtest_filter='*Jobs*:*jobs*:*Parallel*:*Thread*:*thread*:rules/weights/*:rules/checkpoint/*:cli/reports/*'
}
