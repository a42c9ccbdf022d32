# Reads a grid as lines of "row column errors", counted from 0, and prints the best row and column.
# A small validation set gives many ties. Of those, the cell farthest from any worse cell and from
# the grid's edge wins, and then the one nearest to the other ties.

function squared_distance(a, b) { return (row[a] - row[b]) ^ 2 + (column[a] - column[b]) ^ 2 }
function smaller(a, b) { return a < b ? a : b }

# The squared distance to just outside an axis. An axis with one value has no edge.
function to_edge(position, last) { return last ? (1 + smaller(position, last - position)) ^ 2 : NR ^ 2 }

{
  row[NR] = $1 + 0
  column[NR] = $2 + 0
  errors[NR] = $3 + 0
  if (NR == 1 || errors[NR] < fewest) fewest = errors[NR]
  if (row[NR] > last_row) last_row = row[NR]
  if (column[NR] > last_column) last_column = column[NR]
}

END {
  for (cell = 1; cell <= NR; cell++) {
    if (errors[cell] > fewest) continue
    depth = smaller(to_edge(row[cell], last_row), to_edge(column[cell], last_column))
    spread = 0
    for (other = 1; other <= NR; other++) {
      if (errors[other] > fewest) depth = smaller(depth, squared_distance(cell, other))
      else spread += squared_distance(cell, other)
    }
    if (!best || depth > best_depth || (depth == best_depth && spread < best_spread)) {
      best = cell
      best_depth = depth
      best_spread = spread
    }
  }
  print row[best], column[best]
}
