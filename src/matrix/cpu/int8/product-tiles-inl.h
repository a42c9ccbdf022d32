// The loops of a Product. Included once for each instruction set, in a namespace that defines:
//
//   Vector, of kLanes 32-bit lanes, and Load, Store and Add for it;
//   Broadcast(inputs), which puts four inputs in every lane;
//   Accumulate(sums, inputs, weights), which adds each lane's four products;
//   kNarrow, if it can do so only for one run, and Widen, which makes 32-bit sums of its result;
//   kTileRows, and TileVectors(rows), which together fill the registers.

template <int kRows, int kVectors>
HWY_INLINE void MultiplyTile(const Product& product, int row, int col) {
  const ptrdiff_t depth = product.depth;
  const ptrdiff_t width = product.width;
  const int8_t* weights = product.weights + (col - col % kPanel) * depth + col % kPanel * 4;
  const uint8_t* inputs = product.inputs + row * depth;
  const uint8_t* const end = inputs + depth;
  int32_t* const target = product.sums + row * width + col;
  const int32_t* source = product.offsets + col;
  ptrdiff_t source_stride = 0;
  while (inputs != end) {
    Vector sums[kRows][kVectors] = {};
    do {
#pragma GCC unroll 8
      for (int k = 0; k < kRun; k += 4) {
        Vector columns[kVectors];
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) {
          const int first = v * kLanes;
          columns[v] =
              Load(weights + (first - first % kPanel) * depth + first % kPanel * 4 + k * kPanel);
        }
#pragma GCC unroll 8
        for (int r = 0; r < kRows; ++r) {
          const Vector four = Broadcast(inputs + r * depth + k);
#pragma GCC unroll 8
          for (int v = 0; v < kVectors; ++v) sums[r][v] = Accumulate(sums[r][v], four, columns[v]);
        }
      }
      inputs += kRun;
      weights += kRun * kPanel;
    } while (!kNarrow && inputs != end);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        Store(Add(Widen(sums[r][v]), Load(source + r * source_stride + v * kLanes)),
              target + r * width + v * kLanes);
      }
    }
    source = target;
    source_stride = width;
  }
}

// Rows [first, end) by one block of outputs. Each strip of weights serves all the rows in turn.
template <int kRows>
HWY_NOINLINE void MultiplyRows(const Product product, int first, int end, int block) {
  constexpr int kVectors = TileVectors(kRows);
  const int rest = end - (end - first) % kRows;
  for (int col = block; col < block + kBlock; col += kVectors * kLanes) {
    for (int row = first; row < rest; row += kRows) {
      MultiplyTile<kRows, kVectors>(product, row, col);
    }
  }
  if constexpr (kRows > 1) {
    if (rest < end) MultiplyRows<kRows - 1>(product, rest, end, block);
  }
}

inline void Multiply(const Product& product) {
  for (int done = 0; done < product.width; done += kBlock) {
    MultiplyRows<kTileRows>(product, 0, product.rows,
                            product.backward ? product.width - kBlock - done : done);
  }
}
