#!/usr/bin/env bats
# The front command.
load ../support/common

# An installation of the front command and one tool, in ./bin.
install_some() {
  mkdir bin
  cp "$(command -v hearken)"{,-doctor} "$(command -v copy-feats)" bin/
}

@test "help lists every tool under its area, with its summary" {
  run -0 hearken help
  [[ $output == *$'\nCommands\n'*'  doctor  '*'Check the tools'* && $output != *'does not run'* ]]
  local source listed
  listed=$(awk '/^Tools: / { area = $2 } /^  [a-z]/ && area { print area "/" $1 }' <<<"$output")
  for source in "$ROOT"/src/bin/*/*.cc; do
    source=${source#"$ROOT/src/bin/"}
    [[ $source == */hearken* ]] || grep -qx "${source%.cc}" <<<"$listed"
  done
}

@test "a tool runs through a link to hearken, with its arguments, input and status" {
  ln -s "$(command -v hearken)" front
  run -0 --separate-stderr env PATH=/nowhere ./front copy-feats ark:- 'ark,t:an output' <<<'u [ 1 2 ]'
  [[ $(xargs <'an output') == 'u [ 1 2 ]' ]]
  run -2 --separate-stderr hearken copy-feats --wrong a b
  assert_one_error 'copy-feats: error:' --wrong
  run -0 hearken help doctor
  [[ $output == *'Usage:   hearken doctor [options]'* ]]
  [[ $(hearken --version) =~ ^hearken\ [0-9]+\.[0-9]+ ]]
}

@test "an unknown word, and a tool that was not built, are errors" {
  run -2 --separate-stderr hearken fbank
  assert_one_error "'fbank' is no command" compute-fbank-feats 'hearken help'
  install_some
  run -1 --separate-stderr bin/hearken add-deltas
  assert_one_error bin/add-deltas make
}

@test "doctor reports the tools, the instruction set, the libraries and the GPU" {
  HEARKEN_SIMD=portable CUDA_VISIBLE_DEVICES='' run -0 hearken doctor
  [[ $output == 'Tools: '*'CPU: '*'using portable, of '*'Libraries: '*'libfmt'*'GPU: '* ]]
}

@test "doctor names missing tools, a missing library and a wrong instruction set" {
  install_some
  sed -i 's/libz\.so\.1/libz.so.0/g' bin/copy-feats
  HEARKEN_SIMD=mmx run -1 --separate-stderr bin/hearken doctor
  assert_one_error 'Tools, CPU, GEMM'
  [[ $output == 'Tools: 2 of '*'Missing: '*"no instruction set 'mmx'"*'unset HEARKEN_SIMD'* ]]
  [[ $output == *'libz.so.0 '*'missing; needed by copy-feats'*LD_LIBRARY_PATH* ]]
  run -0 bin/hearken help
  [[ $output == *'copy-feats '*'does not run'* ]]
}
