#!/bin/bash
# Scores lattices at several acoustic scales, as jobs.
# shellcheck disable=SC1091,SC2016,SC2086 # $cmd has options; the jobs' shell reads the \$.
[ -f ./path.sh ] && . ./path.sh

cmd=run.pl
min_acwt=1
max_acwt=1
acwt_factor=1
. parse_options.sh || exit 1
data=$1 graph=$2 dir=$3

$cmd "ACWT=$min_acwt:$max_acwt" $dir/scoring/log/best_path.ACWT.log \
  lattice-scale --acoustic-scale=ACWT --ascale-factor=$acwt_factor "ark:gunzip -c $dir/lat.*.gz|" ark:- \| \
  lattice-best-path --word-symbol-table=$graph/words.txt ark:- ark,t:$dir/scoring/ACWT.tra || exit 1
$cmd "ACWT=$min_acwt:$max_acwt" $dir/scoring/log/score.ACWT.log \
  utils/int2sym.pl -f 2- $graph/words.txt $dir/scoring/ACWT.tra \| awk '{ \$1 = \$1; print }' \| \
  sed 's:\<UNK\>::g' \| compute-wer --text --mode=present ark:$data/text ark,p:- '>&' $dir/wer_ACWT
