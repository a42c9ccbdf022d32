#!/bin/bash
# Composes TLG.fst from an ARPA file and a lang directory.
set -e -o pipefail
arpa=$1 lang=$2 out=$3

mkdir -p "$out"
cp "$lang/words.txt" "$out"
utils/find_arpa_oovs.pl "$out/words.txt" <"$arpa" >"$out/oovs.txt"
arpa2fst - <"$arpa" | fstprint | utils/remove_oovs.pl "$out/oovs.txt" | utils/eps2disambig.pl |
  utils/s2eps.pl | fstcompile --isymbols="$out/words.txt" --osymbols="$out/words.txt" |
  fstrmepsilon | fstarcsort --sort_type=ilabel >"$out/G.fst"
fstisstochastic "$out/G.fst" || true
fsttablecompose "$lang/L.fst" "$out/G.fst" | fstdeterminizestar --use-log=true |
  fstminimizeencoded | fstarcsort --sort_type=ilabel >"$out/LG.fst"
fsttablecompose "$lang/T.fst" "$out/LG.fst" >"$out/TLG.fst"
