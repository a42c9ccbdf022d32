# A model that needs no training: each of its three units is a band of pitch. One unit, one word,
# a key and a speaker are written as HTML, which a report must show as text.
HOSTILE='x"><script>window.ran=1</script><img/src=x/onerror=window.ran=1>&amp;'

# make_tone_model: writes model/, whose words are do, mi, its rare homophone me, and $HOSTILE.
make_tone_model() {
  mkdir exp lang
  printf '%s\n' --sample-frequency=8000 --num-mel-bins=3 >fbank.conf
  printf '%s\n' --format-version=1 --normalize=global --norm-vars=false --delta-order=0 --stack=1 \
    --subsample=2 >exp/input.conf
  printf '%s\n' '[ 12 12 12 1' '244 244 244 0 ]' >exp/global.cmvn
  printf '%s\n' '<Nnet>' '<AffineTransform> <InputDim> 3 <OutputDim> 4' '[ 0 0 0' '1 0 0' '0 1 0' \
    '0 0 1 ]' '[ 8 0 0 0 ]' '<Softmax> <InputDim> 4 <OutputDim> 4' '</Nnet>' >exp/final.nnet
  echo '[ 1 1 1 1 ]' >exp/label.counts
  printf '%s\n' 'D 1' 'M 2' "$HOSTILE 3" >lang/units.txt
  printf '%s\n' 'do 1' 'mi 2' 'me 2' "$HOSTILE 3" >lang/lexicon_numbers.txt
  printf '%s\n' "\\data\\" 'ngram 1=6' '\1-grams:' '-99 <s>' '-1 </s>' '-1 do' '-1 mi' '-3 me' \
    "-1 $HOSTILE" "\\end\\" >lm.arpa
  hearken-pack --fbank-config fbank.conf --lm lm.arpa exp lang model
}

# add_tones KEY SPEAKER TEXT HERTZ...: adds an utterance to data/.
add_tones() {
  local hertz parts=()
  mkdir -p data
  for hertz in "${@:4}"; do
    sox -R -n -r 16000 -b 16 "$hertz.wav" synth 0.2 sine "$hertz" vol 0.5 fade h 0.05 0 pad 0.1 0.1
    parts+=("$hertz.wav")
  done
  tone_files=$((${tone_files:-0} + 1))
  sox "${parts[@]}" "data/$tone_files.wav"
  echo "$1 $PWD/data/$tone_files.wav" >>data/wav.scp
  echo "$1 $2" >>data/utt2spk
  echo "$1 $3" >>data/text
}

# make_tone_data: one right utterance, and one for each cause but the search. 4 errors in 9 words.
make_tone_data() {
  add_tones a-right ann 'do mi' 450 1140
  add_tones b-homophone ann 'do me' 450 1140
  add_tones c-unknown bo 're mi' 450 1140
  add_tones "d-$HOSTILE" "$HOSTILE" 'do mi mi' 450 2240 450
}
