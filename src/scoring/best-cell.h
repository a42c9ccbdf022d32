#pragma once
#include <cstdint>

#include "matrix/matrix.h"

namespace hearken {

struct GridCell {
  int row = 0;
  int col = 0;
};

// The cell with the fewest errors in a grid of decoding weights. A small validation set gives many
// ties. Of those, the cell farthest from any worse cell and from the grid's edge wins, and then the
// one nearest to the other ties.
GridCell ChooseBestCell(const DoubleMatrix& errors);

// Blends each count with its neighbours', so that a cell which is best by chance loses to the
// middle of a good region. A neighbour counts for no more than chance could explain, so a clear
// best stays.
DoubleMatrix SmoothErrors(const DoubleMatrix& errors);

}  // namespace hearken
