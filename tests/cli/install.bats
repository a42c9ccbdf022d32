#!/usr/bin/env bats
# The scripts behind make install, completion and the generated pages. See also tests/install.
# shellcheck disable=SC2153 # common.bash sets ROOT.
load ../support/common

install_tools() {
  "$ROOT/tools/install/install.sh" 1.0 "$(command -v hearken)" "${products[@]}"
}

@test "installing again drops the old release's files, its manual's links work, and removing spares the user's" {
  local products
  mapfile -t products < <(find "$(hearken locate tools)" -type f ! -name hearken)
  export PREFIX="$PWD/a prefix"
  mkdir -p "$PREFIX" elsewhere
  ln -s ../elsewhere "$PREFIX/lib"
  echo old | tee old-tool >libhearken-cuda.so
  products+=(old-tool libhearken-cuda.so)
  (umask 077 && install_tools)
  [[ $(ls "$PREFIX/bin") == hearken && -z $(find "$PREFIX"/*/ ! -perm -o=r ! -name elsewhere) ]]
  [[ -f elsewhere/hearken/bin/old-tool && -f elsewhere/hearken/lib/libhearken-cuda.so ]]
  run -0 groff -man -ww -Tascii -P-cbou "$PREFIX/share/man/man1/hearken.1"
  [[ $output == *'hearken decode [options]'*'--beam='*'copy-feats'* && $output != *'troff:'* ]]

  local page link links=0
  cp -RL "$PREFIX" whole
  (cd "$ROOT/docs" && find . -type f) | (cd whole/share/doc/hearken && xargs ls >/dev/null)
  while IFS=: read -r page link; do
    [[ -e ${page%/*}/$link ]] || { echo "$page links to $link, which is not installed" && false; }
    links=$((links + 1))
  done < <(grep -roP --include='*.md' '\]\(\K[^):#]+(?=[)#])' whole)
  ((links > 0))

  echo mine >elsewhere/hearken/steps/mine.sh
  products=("${products[@]::${#products[@]}-2}")
  install_tools
  [[ ! -e elsewhere/hearken/bin/old-tool && ! -e elsewhere/hearken/lib ]]
  "$ROOT/tools/install/install.sh" --remove
  [[ $(find "$PREFIX"/*/ ! -type d) == */steps/mine.sh && -L $PREFIX/lib ]]
  run -1 --separate-stderr "$ROOT/tools/install/install.sh" --remove
  assert_one_error 'nothing in' PREFIX
}

@test "a relative prefix, a file in the way and a checkout in the way are refused" {
  local products=()
  PREFIX=here run -2 --separate-stderr install_tools
  assert_one_error absolute
  touch file
  PREFIX=$PWD/file/below run -1 --separate-stderr install_tools
  assert_one_error "cannot write in $PWD/file"
  mkdir lib && ln -s "$ROOT" lib/hearken
  PREFIX=$PWD run -1 --separate-stderr install_tools
  assert_one_error checkout
}

@test "hearken locates the parts of a checkout, and runs its scripts" {
  [[ $(hearken locate steps) -ef $ROOT/steps && $(hearken locate) == *'path.sh '* ]]
  run -2 --separate-stderr hearken locate stairs
  assert_one_error stairs steps
  [[ $(hearken utils/utt2spk_to_spk2utt.pl <<<'u s') == 's u' ]]
  [[ $(hearken help steps/make_fbank.sh) == *'Example: '* ]]
  run -2 --separate-stderr hearken steps/absent.sh
  assert_one_error steps/absent.sh 'the scripts are in'
}

offers() {
  COMP_WORDS=(hearken "$@") COMP_CWORD=$#
  _hearken hearken "${*: -1}"
  echo "${COMPREPLY[*]}"
}

@test "completion offers commands, tools, scripts, options and parts, and leaves files to Bash" {
  source "$ROOT/tools/install/completion.bash"
  [[ $(offers doc) == doctor && $(offers help add-del) == add-deltas ]]
  [[ $(offers steps/make_gr) == steps/make_graph.sh && $(offers locate ut) == utils ]]
  [[ $(offers add-deltas --delta-o) == --delta-order= && $(offers steps/make_fbank.sh --n) == --nj ]]
  [[ -z $(offers decode '') ]]
}

@test "the tool reference has common options once, and is the same with one core" {
  "$ROOT/tools/describe-tools.sh" markdown hearken >all.md
  [[ $(grep -c -- '^--print-args=' all.md) == 1 && $(<all.md) == *'### add-deltas'*'--delta-order=2'* ]]
  local core
  core=$(taskset -cp $$ | grep -oE '[0-9]+$')
  HEARKEN_SIMD=portable taskset -c "$core" "$ROOT/tools/describe-tools.sh" markdown hearken | assert_same - all.md
}

@test "a script or a job that lacks one of OpenFst's programs names the package" {
  run -127 bash -c "source ${ROOT@Q}/utils/environment.sh && fstabsent"
  [[ $output == *'fstabsent'*'apt-get install libfst-tools' ]]
  run -1 "$ROOT/utils/run.pl" job.log fstabsent
  [[ $output == *'apt-get install libfst-tools'* ]]
}
