# Made-up outputs of a CTC model, and a small graph for them.

# say KEY FRAME...: a text archive entry of logits for the tokens in the array TOKENS. A frame is a
# token, or TOKEN/OTHER if a second is nearly as likely.
say() {
  TOKENS="${TOKENS[*]}" FRAMES="${*:2}" awk -v key="$1" 'BEGIN {
    count = split(ENVIRON["TOKENS"], tokens, " ")
    frames = split(ENVIRON["FRAMES"], frame, " ")
    printf "%s [", key
    for (t = 1; t <= frames; t++) {
      split(frame[t], pair, "/")
      printf "\n"
      for (i = 1; i <= count; i++) printf " %s", tokens[i] == pair[1] ? 6 : tokens[i] == pair[2] ? 5.5 : -6
    }
    print " ]"
  }'
}

# to_npy TYPE ORDER [SHAPE-PREFIX]: turns one entry of a text archive into a .npy file.
to_npy() {
  python3 -c '
import struct, sys
kind, order, prefix = (sys.argv + [""])[1:4]
rows = [list(map(float, line.strip("]\n").split())) for line in list(sys.stdin)[1:]]
header = "{%r: %r, %r: %s, %r: (%s%d, %d), }\n" % (
    "descr", kind, "fortran_order", order == "F", "shape", prefix, len(rows), len(rows[0]))
values = [value for line in (zip(*rows) if order == "F" else rows) for value in line]
code = kind[0] + str(len(values)) + {"2": "e", "4": "f", "8": "d"}[kind[2]]
sys.stdout.buffer.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode())
sys.stdout.buffer.write(struct.pack(code, *values))' "$@"
}

# Upper-case letters in vocab.json, and a lower-case model that prefers "the cat" to "the cot".
make_letter_graph() {
  TOKENS=('<pad>' '<s>' '|' A C E H O S T)
  echo '{"<pad>": 0, "<s>": 1, "|": 2, "A": 3, "C": 4, "E": 5, "H": 6, "O": 7, "S": 8, "T": 9}' >vocab.json
  printf '%s\n' 'the cat sat' 'the cat sees' 'the cat' 'a cot' 'she sees the cat' 'a hat' >sentences
  estimate-ngram sentences lm.arpa
  hearken graph --tokens vocab.json --lm lm.arpa graph 2>graph.log
  say one '<pad>' T H E '|' '<pad>' C O/A T T '|' '<pad>' >one.ark
}
