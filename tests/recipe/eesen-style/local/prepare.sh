#!/bin/bash
# Makes data/train, data/test and a dictionary of characters from AN4.
set -e
corpus=$1

for set in train test; do
  mkdir -p data/$set
  while read -r path; do
    for audio in "$corpus/wav/$path".*; do echo "${path##*/} $audio"; done
  done <"$corpus/etc/an4_$set.fileids" | sort >data/$set/wav.scp
  sed -e 's:</\?s> ::g' -e 's:^\(.*\) (\(.*\))$:\2 \1:' "$corpus/etc/an4_$set.transcription" |
    utils/filter_scp.pl data/$set/wav.scp | sort >data/$set/text
  awk '{ split($1, parts, "-"); print $1, parts[2] }' data/$set/wav.scp >data/$set/utt2spk
  utils/utt2spk_to_spk2utt.pl <data/$set/utt2spk >data/$set/spk2utt
  utils/validate_data_dir.sh --no-feats data/$set
done

dict=data/local/dict
mkdir -p $dict
{
  printf '%s\n' '<SPACE> <SPACE>' '<UNK> <UNK>'
  awk '$1 !~ /\(/ { spelling = $1; gsub(/./, " &", spelling); print $1 spelling }' "$corpus/etc/an4.dic"
} >$dict/lexicon.txt
# <UNK> comes last, and is in no transcript.
{ cut -d ' ' -f 2- $dict/lexicon.txt | tr ' ' '\n' | grep -v UNK | sort -u && echo '<UNK>'; } |
  awk '{ print $1, NR }' >$dict/units.txt
utils/sym2int.pl -f 2- $dict/units.txt <$dict/lexicon.txt >$dict/lexicon_numbers.txt
