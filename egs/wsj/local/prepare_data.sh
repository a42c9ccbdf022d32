#!/usr/bin/env bash
# Make the data directories train_si284, test_dev93 and test_eval92 from the LDC's discs, and unpack
# the corpus's trigram to local/trigram.arpa.
#
# Usage:   egs/wsj/local/prepare_data.sh <wsj0-dir> <wsj1-dir> <data-root>
# Example: egs/wsj/local/prepare_data.sh /corpora/LDC93S6B /corpora/LDC94S13B data
#
# Files are found by the ends of their paths, in either case, so the discs may have been merged.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 3 "$@"
wsj0=$(absolute_path "${args[0]}") wsj1=$(absolute_path "${args[1]}") data=${args[2]}
out=$data/local

# The first file whose path ends so.
find_file() {
  END=/$1 awk 'substr(tolower($0), length($0) - length(ENVIRON["END"]) + 1) == ENVIRON["END"] {
    print
    exit
  }' <"$out/files"
}

# read_index PATH-END: its utterances, as set/speaker/id. Lines are like
# 11_1_1:wsj0/si_tr_s/01i/01ic0201.wv1, though some lack the extension.
read_index() {
  local index
  index=$(find_file "$1")
  [[ -n $index ]] || die "neither $wsj0 nor $wsj1 has $1; --wsj0 and --wsj1 need all the discs"
  awk -F / '{ sub(/[ \t\r]+$/, "") } !/^;/ && NF >= 3 {
    sub(/\.[wW][vV]1$/, "")
    print tolower($(NF - 2) "/" $(NF - 1) "/" $NF)
  }' <"$index"
}

# Lines of an id and its file, for the utterances on standard input.
locate_audio() {
  FILES=$out/files NAME=${0##*/} awk -F / '
    BEGIN {
      while ((getline < ENVIRON["FILES"]) > 0) path[tolower($(NF - 2) "/" $(NF - 1) "/" $NF)] = $0
    }
    ($0 ".wv1") in path { print $NF, path[$0 ".wv1"]; next }
    !lost++ { first = $0 }
    END {
      if (!lost) exit
      printf "%s: error: %d indexed recordings are missing, such as %s.wv1; copy all the discs\n",
        ENVIRON["NAME"], lost, first >"/dev/stderr"
      exit 1
    }'
}

# make_set NAME SIZE: from the utterances on standard input.
make_set() {
  local dir=$data/$1 count
  mkdir -p -- "$dir"
  locate_audio | sort -u -k1,1 >"$dir/wav.scp"
  KEYS=$dir/wav.scp awk 'BEGIN { while ((getline < ENVIRON["KEYS"]) > 0) wanted[$1] }
                         $1 in wanted' <"$out/transcripts" >"$dir/text"
  awk '{ print $1, substr($1, 1, 3) }' <"$dir/wav.scp" >"$dir/utt2spk"
  validate-data-dir --no-feats "$dir"
  publish "$dir/spk2utt" utt2spk-to-spk2utt "$dir/utt2spk"
  count=$(count_lines "$dir/text")
  ((count == $2)) || warn "$1 has $count utterances, where the standard set has $2"
}

mkdir -p -- "$out"
find -L "$wsj0" "$wsj1" -type f \
  \( -iname '*.wv1' -o -iname '*.dot' -o -iname '*.ndx' -o -iname tcb20onp.z \) | sort -u >"$out/files"
awk 'tolower($0) ~ /\.dot$/' <"$out/files" |
  xargs -d '\n' --no-run-if-empty awk -f "$here/normalize.awk" | sort -s -u -k1,1 >"$out/transcripts"

# Speaker 401 is in WSJ0's index but not in the standard set.
{ read_index wsj0/doc/indices/train/tr_s_wv1.ndx && read_index wsj1/doc/indices/si_tr_s.ndx; } |
  awk '!/^si_tr_s\/401\//' >"$out/train_si284.list"
read_index wsj1/doc/indices/h1_p0.ndx >"$out/test_dev93.list"
read_index wsj0/doc/indices/test/nvp/si_et_20.ndx >"$out/test_eval92.list"
for set in train_si284:37416 test_dev93:503 test_eval92:333; do
  make_set "${set%:*}" "${set#*:}" <"$out/${set%:*}.list"
done

trigram=$(find_file wsj1/doc/lng_modl/base_lm/tcb20onp.z)
# Whether the file is compressed depends on the copy; --force passes plain text through.
if [[ -n $trigram ]]; then
  publish "$out/trigram.arpa" gzip --decompress --stdout --force <"$trigram" ||
    die "$trigram is damaged; copy it again"
fi
