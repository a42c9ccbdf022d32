# Sourced by release-check.sh: the stages, in order, each with the sources that it reads. They are cut
# to take about half an hour at most on two cores. A stage that only builds or trains does a part of the
# work of those after it, which would otherwise do it themselves.
# shellcheck disable=SC2154 # The script defines the options.

run_make() { make --no-print-directory "$@"; }

# install_packages GROUP...
install_packages() { with_lock build/packages tools/dependencies.sh --install build "$@"; }

with_peers() {
  with_lock build/packages tools/peers.sh true
  tools/peers.sh "$@"
}

# build_tools [GROUP...]: other runs may be building too.
build_tools() {
  install_packages "$@"
  with_lock build/release run_make all
}

# check COMMAND...: runs it with the tools built.
check() {
  build_tools recipes release
  "$@"
}

check_emulator() {
  build_tools test
  run_make emulator-check
}

# check_arm GOAL
check_arm() {
  install_packages arm
  with_lock build/arm run_make WERROR=1 "$1"
}

# pip clones the last commit.
check_pip_install() {
  install_packages wheel install
  # shellcheck disable=SC2086 # A list of paths.
  [[ -z $(git status --porcelain -- $1 ':!*.md') ]] || die "pip installs the last commit, so commit first"
  tools/install/check-wheel.sh "git+file://$PWD"
}

build_fuzzer() {
  build_tools fuzz
  with_lock build/fuzzer run_make -j"$(core_count)" fuzzer
}

run_fuzzer() {
  build_fuzzer
  run_make fuzz
}

# build_sanitized VARIANT GOAL
build_sanitized() {
  install_packages test fast
  with_lock "build/$1" run_make VARIANT="$1" "$2"
}

# test_sanitized VARIANT TESTS
test_sanitized() {
  build_sanitized "$1" test-programs
  with_lock build/packages tools/schedulers.sh true
  with_peers tools/schedulers.sh make --no-print-directory VARIANT="$1" test TESTS="$2"
}

# prove_gpu_pack OPTION...
prove_gpu_pack() {
  install_packages test release
  with_lock build/gpu-pack run_make gpu-pack
  with_peers tools/gpu/prove-pack.sh --work-dir "$work_dir/gpu-pack" "$@"
}

# try_readme STEP COMMANDS: the README's commands are an argument only so that a change is noticed.
try_readme() {
  install_packages release
  tools/install/try-readme.sh --work-dir "$work_dir/readme" --steps "$1"
}

product=$PRODUCT_SOURCES
unit_tests='tests/unit tests/cuda-emulator tests/fixtures'
models="$product tools/peers.sh tools/release/models.bash tools/release/train_run.py tools/bench/gather-corpora.sh"
models+=$(printf ' tools/bench/%s.py' changed_audio little_data robustness)
data=(--work-dir "$work_dir" --an4-corpus "$an4_corpus" --festvox-corpus "$festvox_corpus")

stage emulator "$product $unit_tests" check_emulator
stage arm-tests "$product $unit_tests tools/arm-sysroot.sh" check_arm arm-check
stage arm-compile "$product tools/arm-sysroot.sh tools/bench/*.cc" check_arm arm-compile
stage old-cuda "$product tools/check-old-cuda.sh" tools/check-old-cuda.sh

sources="$product tools/release/models.bash tools/check-recipes.sh"
stage recipe-an4 "$sources" check tools/check-recipes.sh "${data[@]}" --recipes an4
stage recipe-festvox "$sources tools/bench/alignment.py" check tools/check-recipes.sh "${data[@]}" --recipes festvox_ru

for corpus in an4 festvox_ru asterisk; do
  stage "train-command-${corpus%_ru}" "$product tools/release/models.bash tools/check-train-command.sh" \
    check tools/check-train-command.sh "${data[@]}" --corpora "$corpus"
done

stage robustness "$models tools/check-robustness.sh tools/bench/cut_words.py tools/bench/download-music.sh" \
  check with_peers tools/check-robustness.sh "${data[@]}"

sources="$product tools/peers.sh tools/check-pretrained.sh tools/bench/biasing.py tests/peer/transformers_models.py"
for model in parakeet:nvidia/parakeet-ctc-0.6b wav2vec2:facebook/wav2vec2-base-960h; do
  stage "pretrained-${model%:*}" "$sources" \
    check with_peers tools/check-pretrained.sh --work-dir "$work_dir/pretrained" --models "${model#*:}"
done

sources="$models tools/check-little-data.sh"
little_data=(check with_peers tools/check-little-data.sh "${data[@]}")
stage little-data-an4-ten "$sources" "${little_data[@]}" --runs "$(echo an4-ten-{plain,from}/{1,2,3})"
stage little-data-an4-all "$sources" "${little_data[@]}" --runs "$(echo an4-all-plain/{1,2,3})"
stage little-data-an4-from "$sources" "${little_data[@]}" --runs "$(echo an4-all-from/{1,2,3})"
stage little-data-an4-joined "$sources" "${little_data[@]}" --runs an4-joined-from/1
stage little-data-festvox-ten "$sources" "${little_data[@]}" --runs "$(echo festvox_ru-ten-{plain,from}/{1,2,3})"
stage little-data-festvox-all "$sources" "${little_data[@]}" --runs "$(echo festvox_ru-all-{plain,from}/1)"
stage little-data-limits "$sources tools/bench/download-music.sh" "${little_data[@]}"

sources="$models tools/check-live.sh tools/bench/live.py tools/bench/live_clients.py"
live=(check with_peers tools/check-live.sh "${data[@]}")
stage live-wer "$sources" "${live[@]}" --rows wer
stage live-server "$sources" "${live[@]}" --rows 'latency day connections pocketsphinx'
timed_stage live-streams "$sources" "${live[@]}" --rows streams
timed_stage live-parakeet "$sources" "${live[@]}" --rows parakeet

stage scale "$product tools/check-scale.sh tools/scale" check tools/check-scale.sh

package="$product pyproject.toml python tools/install/wheel_hook.py tools/dependencies.sh"
python_tests='tools/install/check-wheel.sh tests/python tests/support tests/fixtures'
stage pip-install "$package $python_tests" check_pip_install "$package"

# CI runs the tests of the documentation after every change, so no result here depends on them.
source tools/install/readme-commands.bash
sources="$product tools/dependencies.sh tools/install/try-readme.sh tools/release/debian-root.bash"
commands=$(readme_commands all)
for step in demo commands pretrained; do stage "readme-$step" "$sources" try_readme "$step" "$commands"; done
stage readme-deb "$sources tools/install tools/describe-tools*" try_readme deb "$commands"
stage readme-wheel "$sources $package $python_tests" try_readme wheel "$commands"
stage readme-test "$sources tools/run-tests.sh tests :!tests/docs" try_readme test "$commands"

stage fuzz-build "$product tests/fuzz" build_fuzzer
stage fuzz-run "$product tests/fuzz tests/fixtures tools/fuzz.sh" run_fuzzer

sources="$product tools/run-tests.sh tests/support tests/fixtures tests/server tests/cuda-emulator tests/cuda-stand-in"
for variant in asan tsan; do
  stage "$variant-build" "$product" build_sanitized "$variant" all
  stage "$variant-unit" "$product $unit_tests" test_sanitized "$variant" unit
  for part in 'cli-1:tests/cli/[a-e]*.bats' 'cli-2:tests/cli/[f-r]*.bats' 'cli-3:tests/cli/[!a-r]*.bats' \
    recipes:tests/recipe 'others:tests/release tests/gpu'; do
    stage "$variant-${part%:*}" "$sources ${part#*:}" test_sanitized "$variant" "${part#*:}"
  done
done

sources="$product $unit_tests tools/gpu tools/release/debian-root.bash tests/gpu tests/support"
for system in bookworm:12 trixie:13; do
  options=(--suite "${system%:*}" --gcc "${system#*:}")
  stage "gpu-pack-${system%:*}-build" "$sources" prove_gpu_pack "${options[@]}" --steps build
  stage "gpu-pack-${system%:*}-check" "$sources" prove_gpu_pack "${options[@]}" --steps check
  stage "gpu-pack-${system%:*}-bench" "$sources tools/bench" prove_gpu_pack "${options[@]}" --steps bench
done
