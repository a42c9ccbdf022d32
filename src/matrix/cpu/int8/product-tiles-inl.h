// The loops of a Product. Included once for each instruction set, in a namespace that defines:
//
//   Vector, of kLanes 32-bit lanes, and Load, Store and Add for it;
//   Broadcast(inputs), which puts four inputs in every lane;
//   Accumulate(sums, inputs, weights), which adds each lane's four products;
//   kNarrow, if it can do so only for one run, and Widen, which makes 32-bit sums of its result;
//   kTileRows, and TileVectors(rows), which together fill the registers.

// Each run of a cold tile prefetches an eighth of a run's weights, from the address `ahead` on.
template <bool kCold, int kRows, int kVectors>
HWY_INLINE void MultiplyTile(const Product& product, int row, int col, const int8_t* ahead) {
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
      if constexpr (kCold) {
#pragma GCC unroll 4
        for (int line = 0; line < kVectors * kLanes / kPanel; ++line, ahead += 64)
          __builtin_prefetch(ahead, 0, 2);
      }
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
template <bool kCold, int kRows>
HWY_NOINLINE void MultiplyRows(const Product product, int first, int end, int block) {
  constexpr int kVectors = TileVectors(kRows);
  constexpr int kStrip = kVectors * kLanes;
  const int rest = end - (end - first) % kRows;
  for (int col = block; col < block + kBlock; col += kStrip) {
    for (int row = first, tile = 0; row < rest; row += kRows, ++tile) {
      const ptrdiff_t ahead =
          ptrdiff_t{product.depth} * (col + kStrip + std::min(tile, 7) * kStrip / 8);
      MultiplyTile<kCold, kRows, kVectors>(product, row, col,
                                           kCold ? product.weights + ahead : nullptr);
    }
  }
  if constexpr (kRows > 1) {
    if (rest < end) MultiplyRows<false, kRows - 1>(product, rest, end, block);
  }
}

// One row is bound by the cache's bandwidth, which is greatest for a single stream of addresses.
template <bool kBackward>
HWY_NOINLINE void MultiplyOneRow(const Product product) {
  constexpr int kVectors = kPanel / kLanes;
  constexpr ptrdiff_t kStep = kBackward ? -1 : 1;
  constexpr ptrdiff_t kRunBytes = kRun * kPanel;
  const auto nth = [](int n, int size, int end) { return kBackward ? end - size - n : n; };
  for (int done = 0; done < product.width; done += kPanel) {
    const ptrdiff_t col = nth(done, kPanel, product.width);
    Vector totals[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) totals[v] = Load(product.offsets + col + v * kLanes);
    for (int run = 0; run < product.depth; run += kRun) {
      const ptrdiff_t first = nth(run, kRun, product.depth);
      const int8_t* weights = product.weights + col * product.depth + first * kPanel;
      Vector sums[kVectors] = {};
#pragma GCC unroll 8
      for (int n = 0; n < kRun; n += 4) {
        const int k = nth(n, 4, kRun);
        __builtin_prefetch(weights + k * kPanel + 2 * kStep * kRunBytes);
        const Vector four = Broadcast(product.inputs + first + k);
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v)
          sums[v] = Accumulate(sums[v], four, Load(weights + k * kPanel + 4 * v * kLanes));
      }
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) totals[v] = Add(totals[v], Widen(sums[v]));
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) Store(totals[v], product.sums + col + v * kLanes);
  }
}

template <bool kCold>
void Multiply(const Product& product) {
  if (product.rows == 1)
    return product.backward ? MultiplyOneRow<true>(product) : MultiplyOneRow<false>(product);
  for (int done = 0; done < product.width; done += kBlock) {
    MultiplyRows<kCold, kTileRows>(product, 0, product.rows,
                                   product.backward ? product.width - kBlock - done : done);
  }
}
