#!/usr/bin/env bats
# Runs the code blocks of the README and the guides as they are written, and checks what they leave.
# Only the server's port is replaced; wrapper.sh and inputs.bash supply the rest.
load ../support/common
load ../support/gpu
load ../support/mpi
load ../support/posteriors
load ../support/scheduler
load ../support/tone-corpora
load inputs

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  export REAL_BIN=${HEARKEN_BIN:-$ROOT/build/bin} INPUTS=$PWD/inputs ALSA_CONFIG_PATH=$PWD/alsa.conf
  export HF_HOME=$INPUTS/hf HF_HUB_OFFLINE=1 HEARKEN_CACHE=$PWD/cache no_proxy=localhost
  unset HF_HUB_CACHE HEARKEN_TOKEN
  mkdir bin inputs
  ln -s "$REAL_BIN"/* bin
  ln -s "$REAL_BIN/../lib" .
  for tool in hearken net-train; do ln -sf "$BATS_TEST_DIRNAME/wrapper.sh" "bin/$tool"; done
  export HEARKEN_BIN=$PWD/bin PATH=$PWD/bin:$PATH
  echo "pcm.default { type file; slave.pcm { type null }; file /dev/null; infile \"$INPUTS/speech.raw\" }" >alsa.conf
  cd inputs && make_inputs
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$INPUTS"/* .
}

teardown() {
  [[ ! -f server.pid ]] || kill "$(<server.pid)"
  stop_node
}

require_clients() {
  [[ -x ${HEARKEN_CLIENTS:-}/bin/python ]] || skip_without "a Python with the server's clients (HEARKEN_CLIENTS)"
}

run_python() { "$HEARKEN_CLIENTS/bin/python" -; }

run_c() {
  local flags
  read -ra flags <<<"${HEARKEN_VARIANT_FLAGS:-}"
  cc -Wall -Werror "${flags[@]}" -I"$ROOT/include" -x c - -x none "$LIBRARY" -Wl,-rpath,"${LIBRARY%/*}" -o program
  ./program
}

# follow PAGE: leaves what the blocks print in out.txt.
follow() {
  local port
  port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
  awk -f "$BATS_TEST_DIRNAME/blocks.awk" "$ROOT/$1" >blocks.sh
  sed -i "s/\b2700\b/$port/g" blocks.sh
  export -f run_python run_c
  ROOT=$ROOT bash -euxo pipefail blocks.sh </dev/null 3>&- | tee out.txt
  return "${PIPESTATUS[0]}"
}

# printed PATTERN...: each matches a whole line.
printed() {
  local pattern
  for pattern; do grep -qxE -- "$pattern" out.txt || { echo "no line is: $pattern" >&2 && return 1; }; done
}

link_scripts() { ln -s "$ROOT"/{steps,utils} .; }

@test "every page with blocks to run has a test here" {
  local page
  cd "$ROOT"
  for page in README.md docs/*.md docs/*/*.md; do
    awk -f tests/docs/blocks.awk "$page" >"$BATS_TEST_TMPDIR/blocks.sh"
    [[ $page == docs/guides/* || -s $BATS_TEST_TMPDIR/blocks.sh ]] || continue
    grep -qE "^  ([A-Z]+=[0-9]+ )*follow $page\$" "$BATS_TEST_FILENAME" || { echo "no test follows $page" && return 1; }
  done
}

@test "a failing command fails its page, unless the block is exempt" {
  # shellcheck disable=SC2016 # These are fences.
  printf '%s\n' '<!-- not run: a reason -->' '```bash' 'exit 3' '```' '```bash' 'echo ran' '(exit 4) | cat' 'echo on' '```' >page.md
  ROOT=$PWD run -4 follow page.md
  [[ $(<out.txt) == ran ]]
  printf '%s\n' '```sh' true '```' >page.md
  run -1 awk -f "$BATS_TEST_DIRNAME/blocks.awk" page.md
}

@test "the README" {
  follow README.md
  printed 'Validation word error rate: .*' '[0-9:,]+ --> [0-9:,]+'
  [[ -s my-model/report.html && -s times/words.ctm && -s microphone.txt ]]
}

@test "transcribing" {
  follow docs/guides/transcribe.md
  printed 'talk yes no lights off' "$(head -n 1 data/test/text)"
  grep -q -- '-->' subtitles/ann.srt
  [[ $(awk 'NF == 6 { print $5 }' talk.ctm | xargs) == 'yes no lights off' ]]
  assert_different {"$INPUTS",.}/model/graph/graph.bin
}

@test "pretrained models" {
  follow docs/guides/pretrained.md
  printed '[0-9:,]+ --> [0-9:,]+' 'test10-1( .*)?'
  [[ -s times/words.ctm && $(feat-to-len ark:features.ark ark,t:- | wc -l) == 4 ]]
  grep -qx -- --free-loop=true parakeet/graph/graph.conf
}

@test "forced alignment" {
  follow docs/guides/forced-alignment.md
  [[ $(wc -l <aligned/words.ctm) == $(cat recordings/*.txt | wc -w) && -s aligned/train10.TextGrid ]]
  grep -qxF "$(<recordings/train10.txt)." subtitles/ann.srt
  printed '.*score.key.start.end.word.text.heard.transcript'
}

@test "long recordings" {
  EPOCHS=2 follow docs/guides/long-recordings.md
  (($(wc -l <data/interviews/segments) >= 18))
  [[ -s data/interviews/doubtful.tsv && -s my-model/work/doubtful.tsv && -s small-model/model.conf ]]
}

@test "voice commands" {
  follow docs/guides/voice-commands.md
  printed 'command lights on' 'other' 'other lights (on|off)'
  [[ $(head -n 1 microphone.txt) == 'lights on' ]]
  [[ $(hearken transcribe commands-model command.wav other.wav) == $'command lights on\nother' ]]
}

@test "live recognition" {
  follow docs/guides/live.md
  printed '.*"final": false.*' '.*"final": true, "endpoint": true.*'
  grep -qa '<StreamingBiLstm>' live-model/final.nnet
  [[ -s microphone.txt ]]
}

@test "the server" {
  require_clients
  follow docs/guides/server.md
  printed '[0-9:,]+ --> [0-9:,]+' '.*"status": ?"ok".*' '.*"text": ?"lights on".*'
  [[ $(tail -n 1 out.txt) == 'yes no lights off' ]]
}

@test "the library" {
  require_clients
  # Python cannot load a library that is built with a sanitizer.
  [[ ${HEARKEN_VARIANT_FLAGS:-} != *sanitize* ]] || run_python() { cat >/dev/null; }
  export LIBRARY=$REAL_BIN/../lib/libhearken.so.1 PYTHONPATH=$PWD/site
  mkdir site && cp -r "$ROOT/python/hearken" site && ln -s "$LIBRARY" site/hearken
  hearken graph --tokens vocab.json --lm lm.arpa graph
  follow docs/guides/library.md
  [[ $(tail -n 1 out.txt) == 'yes no lights off' ]]
  [[ ${HEARKEN_VARIANT_FLAGS:-} == *sanitize* ]] || printed 'yes no lights off 0\..*' 'True lights on' 'yes no'
}

@test "training on recordings" {
  follow docs/guides/train.md
  printed 'talk yes no lights off' '%WER .*'
  grep -qw egg my-model/work/lm/all.arpa
  [[ -s phone-model/model.conf && -s report.html ]]
}

@test "fine-tuning" {
  EPOCHS=2 follow docs/guides/fine-tune.md
  assert_same {my,adapted}-model/encoder.safetensors
  assert_different {my,adapted}-model/final.nnet
}

@test "a recipe" {
  follow docs/guides/recipe.md
  printed '%WER .*' 'talk yes no lights off'
  [[ -s exp/ctc/decode_test/best_wer && -s packed/model.conf ]]
}

@test "another CTC model" {
  link_scripts && make_features_and_lang
  follow docs/guides/any-ctc-model.md
  [[ $(grep -cx 'talk yes no' out.txt) == 3 ]]
  printed '.*"alternatives".*' 'test10( .*)?'
}

@test "a GPU, under the emulator" {
  use_emulator
  rm recordings/train[2-4]*
  CELLS=8 EPOCHS=1 follow docs/guides/gpu.md
  grep -q 'GPU 0' my-model/work/train.log
  grep -q 'GPU 0' gpu.txt
}

@test "clusters, on Open MPI and a Slurm of one node" {
  require_mpi
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  start_slurm
  require_scheduler
  link_scripts && make_features_and_lang && rm data/test/feats.scp
  EPOCHS=2 follow docs/guides/clusters.md
  grep -q '2 ranks' my-model/work/train.log
  grep -q '2 ranks' slurm-model/work/train.log
  [[ -s exp/mpi/final.nnet && -s data/test/feats.scp ]]
  grep -qx 'job 2' log/hello.2.log
}

@test "moving an Eesen recipe" {
  mkdir eesen && cd eesen
  cp -r "$ROOT"/tests/recipe/eesen-style/* .
  mv run.sh stages.sh
  printf '%s\n' '#!/bin/bash -e' "./stages.sh --stop-stage 2 --train-utts 40 ${PWD@Q}/corpus" './stages.sh --stage 4 corpus' >run.sh
  chmod +x run.sh
  mkdir steps utils && touch path.sh
  make_an4 corpus
  speak talk.wav N OW pause B IY
  ffmpeg -v error -i talk.wav talk.mp4
  follow docs/guides/moving.md
  printed '%WER .* exp/train_char_small/.*' 'talk .+'
}

@test "a network from a prototype" {
  make_features_and_lang
  EPOCHS=2 follow docs/guides/extending.md
  grep -qa '<Tanh>' exp/final.nnet
}

@test "the Kaldi-style tools" {
  follow docs/kaldi-tools.md
  printed '%WER [0-4]?[0-9]\.[0-9]+ .*'
  [[ -s compact.graph && -s TLG.fst && -s words.ctm ]]
}
