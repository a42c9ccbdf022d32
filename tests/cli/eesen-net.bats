#!/usr/bin/env bats
# Eesen's tools that make, change and run a network.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/toy-corpus
load ../support/net

use_golden() {
  require_reference_data
  ln -s "$REFERENCE"/eesen/golden/{feats,models,forward,train,decode} .
}

@test "model_topo.py prints prototypes that net-initialize takes, with each option" {
  "$ROOT/utils/model_topo.py" --input-feat-dim 9 --lstm-layer-num 2 --lstm-cell-dim 5 \
    --target-num 4 --lstm-type uni --param-range 0.25 --max-grad 7 --fgate-bias-init -1 \
    --input-dim 6 --projection-dim 3 >nnet.proto
  diff - nnet.proto <<'END'
<Nnet>
<AffineTransform> <InputDim> 9 <OutputDim> 6 <ParamRange> 0.25 <MaxGrad> 7.0
<LstmParallel> <InputDim> 6 <CellDim> 5 <ParamRange> 0.25 <LearnRateCoef> 1.0 <MaxGrad> 7.0 <FgateBias> -1.0
<AffineTransform> <InputDim> 5 <OutputDim> 3 <ParamRange> 0.25 <MaxGrad> 7.0
<LstmParallel> <InputDim> 3 <CellDim> 5 <ParamRange> 0.25 <LearnRateCoef> 1.0 <MaxGrad> 7.0 <FgateBias> -1.0
<AffineTransform> <InputDim> 5 <OutputDim> 4 <ParamRange> 0.25 <MaxGrad> 7.0
<Softmax> <InputDim> 4 <OutputDim> 4
</Nnet>
END
  run -0 net-initialize nnet.proto first.nnet
  [[ $output == *'6 layers with 552 parameters'* ]]
  run -2 --separate-stderr model-topo --input-feat-dim 9 --lstm-layer-num 2 --target-num 4
  assert_one_error --lstm-cell-dim
}

@test "net-initialize follows its seed" {
  make_toy_net
  net-initialize --seed=777 nnet.proto - | cmp - first.nnet
  net-initialize --seed=778 nnet.proto other.nnet
  run -1 cmp -s first.nnet other.nnet
}

@test "a zero-sized layer is an error that names it, in a prototype and in a model" {
  printf '%s\n' '<Nnet> <Tanh> <InputDim> 2 <OutputDim> 2' '<BiLstm> <InputDim> 2 <CellDim> 0' \
    '</Nnet>' >empty
  run -1 --separate-stderr net-initialize empty out.nnet
  assert_one_error empty:2 'layer 2 (<BiLstm>)' '0 outputs'
  run -1 --separate-stderr net-copy empty out.nnet
  assert_one_error 'empty: line 2' 'layer 2 (<BiLstm>)' '0 outputs'
  [[ ! -e out.nnet ]]
}

@test "prototypes, text models and counts may come from Windows" {
  make_toy_net '<TwiddleForward> false'
  as_text first.nnet >model.txt
  echo '[ 9 1 2 3 ]' >counts
  scores() { net-output-extract --class-frame-counts="$2" "$1" scp:valid/feats.scp ark:-; }
  scores model.txt counts >expected
  for encoding in UTF-8 UTF-16LE; do
    for file in nnet.proto model.txt counts; do
      { printf '\xef\xbb\xbf' && sed 's/ /\t/g; s/$/\r/' $file; } | iconv -f UTF-8 -t $encoding >"w-$file"
    done
    net-initialize w-nnet.proto - | cmp - first.nnet
    scores w-model.txt w-counts | assert_same - expected
  done
}

@test "what is not a whole model gets an error that says what it is" {
  make_toy_net
  head -c 1500 first.nnet >cut.nnet
  run -1 --separate-stderr net-copy cut.nnet out.nnet
  assert_one_error cut.nnet 'layer 3' 'cut short'
  run -1 --separate-stderr net-copy nnet.proto out.nnet
  assert_one_error nnet.proto net-initialize
  run -1 --separate-stderr net-copy - out.nnet <<<'<Nnet> <BiLstm> 640 120'
  assert_one_error 'before October 2015'
  [[ ! -e out.nnet ]]
}

@test "old headers load, in any order, and are written in the layout that Eesen reads" {
  arrays=$(printf '[ 1\n2\n3\n4 ] [ 5\n6\n7\n8 ] [ 1 2 3 4 ] [ 1 ] [ 2 ] [ 3 ]\n%.0s' 1 2)
  echo "<BiLstm> <InputDim> 1 <CellDim> 2 <DropFactor> 0.5 <MaxGrad> 9 <LearnRateCoef> 2 $arrays" >old
  as_text old >new
  [[ $(sed -n 3p new | xargs) == "<LearnRateCoef> 2 <MaxGrad> 9 <ForwardDropoutFactor> 0 \
<ForwardTimeStepDropout> F <ForwardSequenceDropout> F <RecurrentTimeStepDropout> F \
<RecurrentSequenceDropout> F <RNNDrop> F <NoMemLossDropout> F <RecurrentDropoutFactor> 0 \
<TwiddleForward> F [" ]]
  [[ $(weights new | xargs) == "$(tr -d '[]' <<<"$arrays" | xargs)" ]]
}

@test "the copy of the weights that Eesen stores as an LSTM's accumulators is not trusted" {
  arrays='[ 1;-2;3;4 ] [ 5;6;7;8 ] [ 1 2 3 4 ] [ 1 ] [ 2 ] [ 3 ]'
  echo "<Lstm> <InputDim> 1 <CellDim> 1 <LstmAccus> $arrays $arrays" >old
  [[ $(weights old | xargs) == '0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 -2 3 4 5 6 7 8 1 2 3 4 1 2 3' ]]
}

@test "the two parts that net-copy cuts from a model compute the whole, and keep their accumulators" {
  make_toy_net
  train train/feats.scp first.nnet whole.nnet --opt-algorithm=Adagrad
  net-copy --remove-last-layers=4 whole.nnet bottom.nnet
  net-copy --remove-first-layers=3 whole.nnet top.nnet
  assert_same <(weights bottom.nnet && weights top.nnet) <(weights whole.nnet)
  net-output-extract bottom.nnet scp:valid/feats.scp ark:- | net-output-extract top.nnet ark:- ark:got
  net-output-extract whole.nnet scp:valid/feats.scp ark:- | cmp - got
  run -1 --separate-stderr net-copy --remove-first-layers=3 --remove-last-layers=4 whole.nnet none
  assert_one_error whole.nnet '7 layers'
}

@test "format-to-nonparallel changes only the markers" {
  make_toy_net
  format-to-nonparallel --binary=false first.nnet - | assert_same - <(as_text first.nnet | sed s/Parallel//)
}

@test "net-average takes the mean or the sum, with the first model's settings" {
  for i in 1 2 6; do
    echo "<AffineTransform> <InputDim> 1 <OutputDim> 1 <MaxGrad> $i [ $i ] [ -${i}0 ]" >$i.nnet
  done
  net-average 1.nnet 2.nnet 6.nnet mean.nnet
  [[ $(weights mean.nnet | xargs) == '3 -30' ]]
  net-average --sum --binary=false 2.nnet 1.nnet 6.nnet sum.nnet
  [[ $(weights sum.nnet | xargs) == '9 -90' ]]
  grep -q '<MaxGrad> 2 ' sum.nnet
  echo '<Tanh> <InputDim> 1 <OutputDim> 1' | cat 1.nnet - >deeper.nnet
  run -1 --separate-stderr net-average 1.nnet deeper.nnet out.nnet
  assert_one_error deeper.nnet 'layer 2' '<Tanh>' 1.nnet
}

@test "net-model-info gives the sizes and each array's moments" {
  run -0 --separate-stderr net-model-info - <<<'<AffineTransform> <InputDim> 4 <OutputDim> 1 [ 0 0 0 4 ] [ 2 ]'
  diff - <(echo "$stderr") <<'END'
num-layers 1
input-dim 4
output-dim 1
number-of-parameters 5e-06 millions
layer 1 : <AffineTransform>, input-dim 4, output-dim 1,
  linearity ( min 0, max 4, mean 1, variance 3, skewness 1.1547, kurtosis -0.666667 )
  bias ( min 2, max 2, mean 2, variance 0, skewness 0, kurtosis 0 )
END
}

@test "net-change-model replaces every dropout field, and refuses contradictions" {
  make_toy_net
  net-change-model --forwarddrop=0.25 --forwardstep --recurrentdrop=0.5 --recurrentseq --rnndrop \
    --binary=false first.nnet changed.nnet
  grep -q "<ForwardDropoutFactor> 0.25 <ForwardTimeStepDropout> T <ForwardSequenceDropout> F \
<RecurrentTimeStepDropout> F <RecurrentSequenceDropout> T <RNNDrop> T <NoMemLossDropout> F \
<RecurrentDropoutFactor> 0.5 <TwiddleForward> F" changed.nnet
  net-change-model --binary=false changed.nnet - | assert_same - <(as_text first.nnet)
  run -1 --separate-stderr net-change-model --forwarddrop=0.2 first.nnet out.nnet
  assert_one_error --forwardstep
  run -1 --separate-stderr net-change-model --recurrentdrop=0.2 --rnndrop --nmldrop first.nnet out.nnet
  assert_one_error --nmldrop
  run -1 --separate-stderr net-change-model --recurrentdrop=0.2 --rnndrop first.nnet out.nnet
  assert_one_error --recurrentstep
  run -1 --separate-stderr net-change-model - out.nnet <<<'<Tanh> <InputDim> 1 <OutputDim> 1'
  assert_one_error 'no BiLSTM'
}

@test "net-output-extract subtracts scaled log priors, and checks the counts" {
  echo '<Softmax> <InputDim> 3 <OutputDim> 3' >softmax.nnet
  scores() {
    net-output-extract --apply-log --class-frame-counts=counts "$@" softmax.nnet ark:- ark,t:- \
      <<<'u [ 5 5 5 ]'
  }
  echo '[ 12 1 0.5 ]' >counts
  read -r _ _ blank unit rare _ < <(scores --prior-scale=2 --blank-scale=0.5 --prior-cutoff=1 | xargs)
  near 1e-6 "$blank" -0.523248 # ln(1/3) - 2 ln(6/8)
  near 1e-6 "$unit" 3.060271   # ln(1/3) - 2 ln(1/8)
  [[ $rare == -3.4*e+38 ]]
  echo '[ 12 1 ]' >counts
  run -1 --separate-stderr scores
  assert_one_error counts '2 counts' '3 outputs'
  echo '[ -0.1 -3 -3 ]' >counts
  run -1 --separate-stderr scores
  assert_one_error counts 'at least 0'
}

@test "net-output-extract names and skips empty and NaN utterances, and fails if none is left" {
  make_toy_net
  printf '%s\n' 'empty [ ]' 'spoilt [ 1 nan 2 ]' >bad.txt
  run -0 net-output-extract first.nnet 'ark:cat bad.txt valid/feats.txt |' ark:got
  [[ $output == *'empty: it has no frames'*'spoilt: '*NaN*'done 6 utterances, skipped 2' ]]
  net-output-extract first.nnet ark:valid/feats.txt ark:- | cmp - got
  run -1 --separate-stderr net-output-extract first.nnet ark:bad.txt ark:none
  assert_one_error '2 skipped'
  [[ ! -e none ]]
}

@test "net-output-extract gives the same scores under a memory cap" {
  make_toy_net
  command=(net-output-extract --num-threads=1 first.nnet scp:train/feats.scp)
  "${command[@]}" ark,t:expected
  run -0 "${command[@]}" ark,t:got --max-memory="$(least_memory "${command[@]}" ark:none)"
  [[ $(grep -c splitting <<<"$output") == 1 ]]
  close_numbers 1e-6 got expected
}

@test "a cap that is too small for the weights is told all that they need" {
  local line command bytes
  make_toy_net
  for line in 'net-output-extract first.nnet scp:train/feats.scp ark:out' \
    'net-output-extract --int8 first.nnet scp:train/feats.scp ark:out' \
    'train-ctc --use-gpu=no --opt-algorithm=Adagrad scp:train/feats.scp ark:labels.txt first.nnet out' \
    'train-ctc --use-gpu=no --cross-validate scp:train/feats.scp ark:labels.txt first.nnet'; do
    read -ra command <<<"$line"
    run -1 --separate-stderr "${command[@]}" --max-memory=100
    [[ $stderr =~ \(([0-9]+)\ bytes\)\ before\ any\ batch ]]
    bytes=${BASH_REMATCH[1]}
    run -1 --separate-stderr "${command[@]}" --max-memory=$((bytes - 1))
    assert_one_error "($bytes bytes) before any batch"
    run -1 --separate-stderr "${command[@]}" --max-memory="$bytes"
    assert_one_error 'utterance train' 'by itself'
  done
}

@test "golden: the model tools write Eesen's bytes" {
  use_golden
  for name in bilstm lstm mixed; do
    net-copy --binary=false models/$name.nnet - | cmp - models/$name.txt.nnet
    close_models 0 models/$name.txt.nnet models/$name.nnet
    # The weights are random, but all else must agree.
    assert_same <(net-initialize --binary=false models/$name.proto - | sed '/</!s/[-.e0-9]\+/0/g') \
      <(sed '/</!s/[-.e0-9]\+/0/g' models/$name.txt.nnet)
  done
  for name in bilstm lstm; do
    format-to-nonparallel models/$name.nnet - | cmp - models/$name.nonparallel.nnet
  done
  for model in train/*.nnet decode/final.nnet; do net-copy "$model" - | cmp - "$model"; done
  net-copy --remove-last-layers=3 models/bilstm.nnet - | cmp - models/bilstm.layer1.nnet
  net-change-model --forwarddrop=0.2 --forwardseq=true --nmldrop=true --recurrentdrop=0.2 \
    --recurrentstep=true --twiddleforward=true models/mixed.nnet - | cmp - models/mixed.dropout.nnet
  net-average models/bilstm.nnet train/bilstm.step1.nnet - | cmp - train/bilstm.average.nnet
  close_numbers 2e-5 <(net-model-info models/mixed.nnet 2>&1 | tr -d , | xargs) \
    <(sed '1,2d; s/^LOG [^ ]* //' models/mixed.info.log | tr -d , | xargs)
  "$ROOT/utils/model_topo.py" --input-feat-dim 120 --lstm-layer-num 4 --lstm-cell-dim 320 \
    --target-num 46 --fgate-bias-init 1.0 | cmp - models/recipe_l4_c320.proto
}

@test "golden: each older layout becomes the file that today's Eesen writes" {
  use_golden
  for name in 2015-10 2016-02; do
    net-copy models/legacy/$name.nnet - | cmp - models/bilstm.nonparallel.nnet
  done
  for model in models/legacy/*.txt.nnet; do
    as_text "$model" | assert_same - <(sed s/Parallel// models/bilstm.txt.nnet)
  done
}

@test "golden: net-output-extract gives Eesen's outputs" {
  use_golden
  # check ARCHIVE MODEL OPTION...
  check() {
    echo "$*"
    net-output-extract "${@:3}" "$2" ark:feats/input.ark ark,t:got
    close_numbers "${tolerance:-1e-5}" got <(copy-matrix "ark:$1" ark,t:-)
  }
  log=--apply-log=true counts=--class-frame-counts=train/label.counts
  check forward/bilstm.post.ark models/bilstm.nnet
  for model in models/bilstm{,.txt,.nonparallel}.nnet models/legacy/*; do
    check forward/bilstm.log.ark "$model" $log
  done
  check forward/bilstm.prior.ark models/bilstm.nnet $log $counts
  check forward/bilstm.prior_scaled.ark models/bilstm.nnet $log $counts --prior-scale=0.7 --blank-scale=0.25
  check forward/bilstm.prior_nolog.ark models/bilstm.nnet $counts
  check forward/bilstm.prior_zero.ark models/bilstm.nnet $log --class-frame-counts=train/zero.counts
  check forward/bilstm.layer1.ark models/bilstm.layer1.nnet
  check forward/lstm.log.ark models/lstm.nnet $log
  check forward/mixed.log.ark models/mixed.nnet $log
  check forward/mixed.log.ark models/mixed.dropout.nnet $log
  # These reach -19, where the last digit of the text is worth 1e-5.
  tolerance=1.5e-5 check decode/loglikes.ark decode/final.nnet $log $counts
}
