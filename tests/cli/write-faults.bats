#!/usr/bin/env bats
# A full disk or a kill at every step by which a tool replaces an output.
# shellcheck disable=SC2154 # Bats sets stderr, and with_fault sets ended.
load ../support/common
load ../support/faults
load ../support/tone-corpora

MODEL=$ROOT/tests/fixtures/model-directory-v1

setup_file() { build_fault_shim; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir out dict
  cp "$MODEL/lexicon.txt" dict
  awk 'NR > 1' "$MODEL/tokens.txt" >dict/units.txt
  write_flat_arpa A BE >old.arpa
  write_flat_arpa A BE NO ONE >new.arpa
}

# An exported TLG has a mark of its own.
same_files() { diff -r -x '.hearken-*' -x tlg "$1" out >/dev/null; }

# survives MARKER COMMAND...: the command replaces what is in ./out. Wherever it is killed, that is
# as before, or complete, or lacks MARKER. Wherever the disk fills, it says so and changes nothing.
survives() {
  local fault call
  cp -a out old
  "${@:2}"
  mv out new
  run ! diff -r old new
  for fault in kill full; do
    for ((call = 1; ; call++)); do
      rm -rf out && cp -a old out
      with_fault "$fault" "$call" "${@:2}" || break
      cat fault.log
      if [[ $fault == kill ]]; then
        ((ended == 137))
        same_files old || same_files new || [[ -n $1 && ! -e out/$1 ]]
      else
        ((ended == 1))
        stderr=$(<fault.log) assert_one_error out/ 'No space'
        diff -r old out
      fi
    done
    ((call > 1 && ended == 0))
    diff -r new out
  done
  rm -r old new
}

@test "a model is replaced whole or not at all, on NFS too" {
  net-copy --binary=false "$MODEL/final.nnet" out/final.nnet
  survives '' net-copy "$MODEL/final.nnet" out/final.nnet
  FAULT_LIKE_NFS=1 survives '' net-copy --binary=false "$MODEL/final.nnet" out/final.nnet
}

@test "an old index never points into a new archive" {
  printf '%s\n' 'a [ 1 2 ]' 'b [ 3 4 ]' >first.txt
  printf '%s\n' 'a [ 5 ]' 'b [ 6 ]' >second.txt
  copy-feats ark:first.txt ark,scp:out/feats.ark,out/feats.scp
  survives feats.scp copy-feats ark:second.txt ark,scp:out/feats.ark,out/feats.scp
  FAULT_LIKE_NFS=1 survives feats.scp copy-feats ark:first.txt ark,scp:out/feats.ark,out/feats.scp
}

@test "a data directory is untouched by a full disk at any step" {
  local call
  mkdir all
  printf '%s\n' 'a s' 'b s' 'c t' >all/utt2spk
  printf '%s\n' 'a ONE' 'b NO' 'c BE' >all/text
  subset-data-dir --first all 1 out
  cp -a out old
  for ((call = 1; ; call++)); do
    with_fault full "$call" subset-data-dir --last all 2 out || break
    stderr=$(<fault.log) assert_one_error out/ 'No space'
    diff -r old out
  done
  ((call > 3 && ended == 0))
  [[ $(<out/text) == $'b NO\nc BE' ]]
}

@test "a training set and its validation set are replaced together" {
  mkdir all
  printf '%s\n' 'a r' 'b s' 'c t' 'd u' >all/utt2spk
  echo old >all/glm
  subset-data-dir-tr-cv --cv-utt-percent=75 all out/train out/valid
  echo new >all/glm
  survives valid/spk2utt subset-data-dir-tr-cv --cv-utt-percent=25 all out/train out/valid
}

@test "a lang directory and a TLG.fst are never left beside other words" {
  make-lang dict lang
  make-tlg lang old.arpa out
  echo 'BEE B E E' >>dict/lexicon.txt
  make-lang dict lang
  survives TLG.fst make-tlg lang new.arpa out
  rm -r out && mv lang out
  echo 'AN A N' >>dict/lexicon.txt
  survives L.fst make-lang dict out
}

@test "a graph directory is replaced with its exported TLG" {
  hearken graph --tokens "$MODEL/tokens.txt" --lm old.arpa --export-tlg out
  sed 's/^B /X /' "$MODEL/tokens.txt" >tokens.txt
  survives graph.bin hearken graph --tokens tokens.txt --lm new.arpa --export-tlg out
}

@test "a packed model keeps its old graph until the new network is there too" {
  local pack=(hearken pack --fbank-config "$MODEL/fbank.conf" --norm-vars --add-deltas=false
    --splice-feats)
  make-lang dict lang
  mkdir exp
  cp "$MODEL"/{final.nnet,label.counts} exp
  "${pack[@]}" --lm old.arpa exp lang out
  net-initialize <(model-topo --input-feat-dim 48 --lstm-layer-num 1 --lstm-cell-dim 4 \
    --target-num 7) exp/final.nnet
  survives model.conf "${pack[@]}" --lm new.arpa exp lang out
}

@test "a limit on the size of files, or a reader that leaves, is one error and harms nothing" {
  echo precious >out/final.nnet
  # shellcheck disable=SC2016 # The inner shell expands it.
  run -1 --separate-stderr bash -c 'ulimit -f 1 && exec net-copy "$0" out/final.nnet' \
    "$MODEL/final.nnet"
  assert_one_error out/final.nnet 'too large'
  run -1 --separate-stderr net-copy "$MODEL/final.nnet" '| head -c 100 >/dev/null; exit 1'
  assert_one_error head
  run -1 --separate-stderr net-copy "head -c 1000 '$MODEL/final.nnet' |" out/final.nnet
  assert_one_error head
  [[ $(ls -A out) == final.nnet && $(<out/final.nnet) == precious ]]
}
