#!/usr/bin/env bats
# Our tables against Kaldi's programs, byte for byte and in both directions.
load ../support/common

# Text matrices of many shapes and scales: constant, nearly constant, skewed, and tiny to huge.
make_matrices() {
  awk 'BEGIN {
    srand(1)
    for (m = 0; m < 240; m++) {
      rows = m < 120 ? 1 + m % 12 : 1 + int(rand() * 300)
      cols = 1 + int(rand() * 12)
      scale = m % 11 ? 10 ^ (int(rand() * 13) - 6) : 0
      shift = m % 3 ? 0 : 100
      printf "u%03d [", m
      for (r = 0; r < rows; r++) {
        printf "\n"
        for (c = 0; c < cols; c++) printf " %.9g", shift + scale * (rand() - 0.4) ^ (1 + c % 4)
      }
      print " ]"
    }
  }' >source.txt
}

# Both toolkits make the same bytes of source.txt, and of each other's archives and indexes.
same_both_ways() {
  for mode in b t; do
    "$1" ark:source.txt "ark,scp,$mode:ours.ark,ours.scp"
    kaldi "$1" ark:source.txt "ark,scp,$mode:theirs.ark,theirs.scp"
    cmp ours.ark theirs.ark
    sed s/ours/theirs/ ours.scp | cmp - theirs.scp
    "$1" scp:theirs.scp ark:ours.copy
    kaldi "$1" scp:ours.scp ark:theirs.copy
    cmp ours.copy theirs.copy
  done
}

@test "matrices are stored as Kaldi stores them" {
  require_kaldi
  make_matrices
  echo 'v-empty [ ]' >>source.txt
  same_both_ways copy-matrix
}

@test "vectors and integer vectors are stored as Kaldi stores them" {
  require_kaldi
  printf '%s\n' 'a [ 1.5 -1e-10 3e+20 0.333333343 1234567.9 ]' 'b [ ]' >source.txt
  same_both_ways copy-vector
  printf '%s\n' 'a 3 0 -2147483648 2147483647' 'b ' 'c 10' >source.txt
  same_both_ways copy-int-vector
}

@test "single objects are stored as Kaldi stores them" {
  require_kaldi
  echo '[ 1 20 -3 ]' >source.txt
  for tool in copy-matrix copy-vector copy-int-vector; do
    for binary in true false; do
      "$tool" --binary=$binary source.txt ours
      kaldi "$tool" --binary=$binary source.txt theirs
      cmp ours theirs
      "$tool" --binary=$binary theirs - | cmp - theirs
    done
  done
}

@test "every compression method decodes to Kaldi's values" {
  require_kaldi
  make_matrices
  for method in 1 2 3 4 5 6 7; do
    kaldi copy-feats --compress --compression-method=$method ark:source.txt ark:theirs.ark
    kaldi copy-matrix ark:theirs.ark ark:theirs.copy
    copy-matrix ark:theirs.ark ark:- | cmp - theirs.copy
  done
}

@test "every compression method gives Kaldi's bytes" {
  require_kaldi
  make_matrices
  for method in 1 2 3 4 5 6 7; do
    kaldi copy-feats --compress --compression-method=$method ark:source.txt ark:theirs.ark
    copy-feats --compress --compression-method=$method ark:source.txt ark:- | cmp - theirs.ark
  done
}

@test "ranges and gzipped archives mean what they do to Kaldi" {
  require_kaldi
  make_matrices
  copy-matrix ark:source.txt ark,scp:all.ark,all.scp
  awk 'NR <= 120 && NR % 12 == 0 {
    print $1 "a", $2 "[3:5]"; print $1 "b", $2 "[:,0:0]"; print $1 "c", $2 "[9:14,0:0]"
  }' all.scp >ranges.scp
  copy-matrix scp:ranges.scp ark:ours.ark.gz
  kaldi copy-matrix scp:ranges.scp 'ark:| gzip -c >theirs.ark.gz'
  kaldi copy-matrix 'ark:gunzip -c ours.ark.gz |' ark:ours.ark
  copy-matrix ark:theirs.ark.gz ark:- | cmp - ours.ark
}
