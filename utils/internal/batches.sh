# shellcheck shell=bash
# Sourced by the scripts that order utterances for train-ctc-parallel. A list has lines of
# "frames key location".

# with_lengths LENGTHS SCP: the list of an index, given lines of "key frames".
with_lengths() {
  copy-text -- "$2" | LENGTHS=$1 awk '
    BEGIN { while ((getline < ENVIRON["LENGTHS"]) > 0) frames[$1] = $2 }
    $1 in frames { print frames[$1], $0 }'
}

shortest_first() { sort -k1,1n -k2,2; }

# deal_batches LIST MOST-UTTERANCES MOST-FRAMES SEED JOBS PREFIX: cuts the list into batches as the
# trainer would, shuffles those unless SEED is empty, and deals them to PREFIX.<job>.scp.
deal_batches() {
  local count size shuffle=(cat)
  count=$(wc -l <"$1")
  ((count >= $5)) || die "there are only $count utterances, too few for $5 jobs; lower --nj"
  # No job may be left without a batch.
  size=$(smaller "$2" "$((count / $5))")
  if [[ -n $4 ]]; then shuffle=(shuffle-list --srand="$4"); fi
  # A batch becomes one line, with a record separator after each entry.
  awk -v size="$size" -v limit="$3" '{
    if ($1 > longest) longest = $1
    if (count && (count == size || (count + 1) * longest > limit + 0)) {
      print ""
      count = 0
      longest = $1
    }
    count++
    printf "%s\036", substr($0, length($1) + 2)
  } END { print "" }' <"$1" | "${shuffle[@]}" | PREFIX=$6 awk -v jobs="$5" '{
    gsub(/\036/, "\n")
    printf "%s", $0 >(ENVIRON["PREFIX"] "." ((NR - 1) % jobs + 1) ".scp")
  }'
}
