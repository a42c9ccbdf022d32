#!/usr/bin/env bats
# Trains on a slice of AN4 and decodes it, on the GPU and on the CPU. The emulator gets a few
# utterances, which show that the two agree but teach nothing.
load ../support/common
load ../support/gpu

choose_gpu
TRAIN=(--precision=fp32 --augment=false --lm-weights=0.7 --word-penalties=0)
if $ON_CARD; then
  TRAIN+=(--epochs=25) TRAIN_COUNT=158 TEST_COUNT=43
else
  TRAIN+=(--epochs=1 --layers=1 --cells=8) TRAIN_COUNT=6 TEST_COUNT=2
fi

# make_set SET FOLDER COUNT: a data directory of so many utterances, evenly spread over those there.
make_set() {
  mkdir "$1"
  find "$REFERENCE/corpora/an4/wav/$2/" -type f | sort >"$1.all"
  awk -F / -v step="$(($(wc -l <"$1.all") / $3))" -v count="$3" '
    NR % step == 0 && count-- > 0 { key = $NF; sub(/\..*/, "", key); print key, $0 }' "$1.all" | sort >"$1/wav.scp"
  awk 'NR == FNR { wanted["(" $1 ")"] = $1; next }
    { sub(/\r$/, ""); gsub(/<\/?s>/, "") }
    $NF in wanted { key = wanted[$NF]; $NF = ""; print key, $0 }' \
    "$1/wav.scp" "$REFERENCE/corpora/an4/etc/an4_$1.transcription" | sort >"$1/text"
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  require_reference_data
  [[ ! -d train ]] || return 0
  make_set train an4_clstk "$TRAIN_COUNT"
  make_set test an4test_clstk "$TEST_COUNT"
}

# wer REFERENCE HYPOTHESES
wer() { compute-wer --text "ark:$1" "ark:$2" | awk '$1 == "%WER" { print $2 }'; }

# holds CONDITION, in awk.
holds() { awk "BEGIN { exit !($1) }"; }

# The training loss of the first epoch, before rounding has sent two runs their own ways.
first_loss() { awk '$1 == 1 { print $2 }' "$1/work/net/epochs.tsv"; }

# compare_devices NAME OPTION...
compare_devices() {
  local name=$1 cpu gpu
  hearken train "${TRAIN[@]}" "${@:2}" --use-gpu=yes train "$name-gpu"
  hearken train "${TRAIN[@]}" "${@:2}" --use-gpu=no train "$name-cpu"
  cpu=$(first_loss "$name-cpu") gpu=$(first_loss "$name-gpu")
  echo "# Loss of the $name model's first epoch: $gpu on the GPU, $cpu on the CPU" >&3
  holds "$cpu > 0 && ($gpu - $cpu) ^ 2 < (0.02 * $cpu) ^ 2"

  hearken transcribe --use-gpu=yes "$name-gpu" test >on-gpu.txt
  hearken transcribe --use-gpu=no "$name-gpu" test >on-cpu.txt
  hearken transcribe --use-gpu=no "$name-cpu" test >cpu-trained.txt
  [[ $(wc -l <on-gpu.txt) == "$TEST_COUNT" && $(diff on-gpu.txt on-cpu.txt | grep -c '^<') -le $((TEST_COUNT / 20)) ]]
  cpu=$(wer test/text cpu-trained.txt) gpu=$(wer test/text on-gpu.txt)
  echo "# WER of the $name model: $gpu trained on the GPU, $cpu on the CPU" >&3
  ! $ON_CARD || holds "$gpu < 45 && $gpu < $cpu + 12" # Seeds give 24 to 28 on a CPU.
}

@test "a model that is trained and run on the GPU is as good as the CPU's" { compare_devices offline; }

@test "so is one that streams" { compare_devices streaming --streaming; }
