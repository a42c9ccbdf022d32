#include "matrix/cpu/products.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace hearken::cpu {
namespace {

// The panels that a sweep down the rows reuses fill half of the level 2 cache.
int PanelsInCache(const TileKernel& kernel, int depth) {
  static const int64_t cache_bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10, 2 << 20);
  const int64_t panel_bytes = int64_t{4} * depth * kernel.panel_width;
  return static_cast<int>(std::max<int64_t>(cache_bytes / 2 / panel_bytes, 1));
}

int VectorsIn(const TileKernel& kernel, int cols_left) {
  return DivideUp(std::min(cols_left, kernel.panel_width), kernel.lanes);
}

// For a tile whose last vector would reach past the end of its rows.
void MultiplyRagged(const TileKernel& kernel, const Tile& tile, int cols) {
  float sums[kTileRows][kMostPanelWidth];
  Tile whole = tile;
  whole.addend = nullptr;
  whole.c = sums[0];
  whole.c_stride = kMostPanelWidth;
  kernel.multiply(whole);
  for (int r = 0; r < tile.rows; ++r) {
    for (int col = 0; col < cols; ++col) {
      const float addend = tile.addend != nullptr ? tile.addend[r * tile.addend_stride + col] : 0;
      tile.c[r * tile.c_stride + col] = sums[r][col] + addend;
    }
  }
}

void MultiplyBlock(const TileKernel& kernel, ConstMatrixView a, const Panels& b, const float* bias,
                   MatrixView c, Range rows, Range cols, Range depth) {
  const int width = kernel.panel_width;
  for (int row = rows.begin; row < rows.end; row += kTileRows) {
    Tile tile{};
    tile.rows = std::min(kTileRows, rows.end - row);
    tile.depth = depth.size();
    tile.a = &a(row, depth.begin);
    tile.a_stride = a.stride();
    tile.c_stride = c.stride();
    for (int col = cols.begin, call = 0; col < cols.end; col += width, ++call) {
      tile.vectors = VectorsIn(kernel, cols.end - col);
      tile.b = b.data + static_cast<size_t>(col) * b.depth + depth.begin * width;
      tile.c = &c(row, col);
      tile.addend = depth.begin > 0 ? tile.c : bias != nullptr ? bias + col : nullptr;
      tile.addend_stride = depth.begin > 0 ? c.stride() : 0;
      // The first two tiles fetch the next rows of `a`.
      tile.prefetch = call < 2
                          ? Prefetch{tile.a + (kTileRows + 2 * call) * a.stride(), a.stride(), 4}
                          : Prefetch{};
      if (cols.end - col < tile.vectors * kernel.lanes) {
        MultiplyRagged(kernel, tile, cols.end - col);
      } else {
        kernel.multiply(tile);
      }
    }
  }
}

constexpr int kTransposedDepth = 384;
constexpr int kStripGroup = 48;  // Columns packed at once: whole strips and whole cache lines.

// Copies columns of `a` into strips of [rows, kTileRows].
void PackStrips(ConstMatrixView a, float* strips) {
  const size_t strip_size = static_cast<size_t>(a.rows()) * kTileRows;
  for (int k = 0; k < a.rows(); ++k) {
    float* target = strips + k * kTileRows;
    for (int col = 0; col < a.cols(); col += kTileRows, target += strip_size) {
      std::memcpy(target, &a(k, col), kTileRows * sizeof(float));
    }
  }
}

void MultiplyTransposedBlock(const TileKernel& kernel, const TransposedProduct& product,
                             Scratch& scratch) {
  const auto& [a, b, c] = product;
  const int width = kernel.panel_width;
  const size_t panels_size = PanelsSize(kernel, kTransposedDepth, b.cols());
  float* const panels = scratch.Get(panels_size + kTransposedDepth * kStripGroup);
  float* const strips = panels + panels_size;
  const int passes = DivideUp(a.rows(), kTransposedDepth);
  for (int pass = 0; pass < passes; ++pass) {
    const Range depth = Part(a.rows(), passes, pass);
    kernel.pack_panels(&b(depth.begin, 0), b.stride(), depth.size(), b.cols(), panels,
                       static_cast<size_t>(depth.size()) * width);
    Tile tile{};
    tile.rows = kTileRows;
    tile.depth = depth.size();
    tile.c_stride = tile.addend_stride = c.stride();
    for (int group = 0; group < a.cols(); group += kStripGroup) {
      const int group_size = std::min(kStripGroup, a.cols() - group);
      PackStrips(a.Rows(depth.begin, depth.size()).Cols(group, group_size), strips);
      const float* next = group + kStripGroup < a.cols() ? &a(depth.begin, group + kStripGroup)
                                                         : &a(depth.end - 1, 0) + a.stride();
      int line = 0;
      for (int strip = 0; strip < group_size; strip += kTileRows) {
        tile.a = strips + strip * depth.size();
        for (int col = 0; col < b.cols(); col += width, line += kLineFloats) {
          tile.vectors = VectorsIn(kernel, b.cols() - col);
          tile.b = panels + static_cast<size_t>(col) * depth.size();
          tile.c = &c(group + strip, col);
          tile.addend = pass > 0 ? tile.c : nullptr;
          // The first tiles fetch the next group, a column of cache lines each.
          tile.prefetch =
              line < kStripGroup ? Prefetch{next + line, a.stride(), 4 * a.stride()} : Prefetch{};
          kernel.multiply(tile);
        }
      }
    }
  }
}

}  // namespace

void Multiply(const TileKernel& kernel, Workers& workers, ConstMatrixView a, const Panels& b,
              const float* bias, MatrixView c) {
  HEARKEN_CHECK(a.cols() == b.depth && a.rows() == c.rows() && b.cols == c.cols());
  constexpr int kMostDepth = 640;
  constexpr int kFewestRows = 96;  // That repay fetching the panels.
  const int passes = DivideUp(b.depth, kMostDepth);
  const int col_parts = DivideUp(DivideUp(b.cols, kernel.panel_width),
                                 PanelsInCache(kernel, DivideUp(b.depth, passes)));
  // Several tasks for each thread even out a thread that is interrupted.
  const int wanted_tasks = workers.size() == 1 ? 1 : 4 * workers.size();
  const int row_parts =
      std::min(DivideUp(wanted_tasks, col_parts), DivideUp(a.rows(), kFewestRows));
  workers.ForEach(row_parts * col_parts, [&](int task, Scratch&) {
    const Range rows = Part(a.rows(), row_parts, task % row_parts, kTileRows);
    const Range cols = Part(b.cols, col_parts, task / row_parts, kernel.panel_width);
    for (int pass = 0; pass < passes; ++pass) {
      MultiplyBlock(kernel, a, b, bias, c, rows, cols, Part(b.depth, passes, pass));
    }
  });
}

void AddPanelProduct(const TileKernel& kernel, ConstMatrixView a, const Panels& b, int panel,
                     int next, float* c, ptrdiff_t c_stride) {
  const int width = kernel.panel_width;
  const size_t panel_size = static_cast<size_t>(b.depth) * width;
  Tile tile{};
  tile.vectors = VectorsIn(kernel, b.cols - panel * width);
  tile.depth = b.depth;
  tile.a_stride = a.stride();
  tile.b = b.data + panel * panel_size;
  tile.c_stride = tile.addend_stride = c_stride;
  // Tiles of equal height, since a low one cannot keep the multipliers busy.
  const int tiles = DivideUp(a.rows(), kTileRows);
  for (int index = 0, row = 0; index < tiles; ++index, row += tile.rows) {
    tile.rows = DivideUp(a.rows() - row, tiles - index);
    tile.a = &a(row, 0);
    tile.addend = tile.c = c + row * c_stride;
    // Each tile fetches its share of the next panel.
    const ptrdiff_t step = std::min(width / tiles, kLineFloats);
    tile.prefetch = {b.data + next * panel_size + index * step * b.depth, step, 4 * step};
    kernel.multiply(tile);
  }
}

size_t TransposedScratchSize(const TileKernel& kernel, int cols) {
  const int block = std::min(cols, PanelsInCache(kernel, kTransposedDepth) * kernel.panel_width);
  return PanelsSize(kernel, kTransposedDepth, block) + kTransposedDepth * kStripGroup;
}

void MultiplyTransposed(const TileKernel& kernel, Workers& workers,
                        std::span<const TransposedProduct> products) {
  const int width = kernel.panel_width;
  std::vector<TransposedProduct> blocks;
  for (const auto& [a, b, c] : products) {
    const int parts = DivideUp(DivideUp(b.cols(), width), PanelsInCache(kernel, kTransposedDepth));
    for (int part = 0; part < parts; ++part) {
      const Range cols = Part(b.cols(), parts, part, width);
      blocks.push_back({a, b.Cols(cols.begin, cols.size()),
                        c.Cols(cols.begin, RoundUp(cols.size(), kernel.lanes))});
    }
  }
  // Widest first, so that the threads finish together.
  std::stable_sort(blocks.begin(), blocks.end(),
                   [](const auto& x, const auto& y) { return x.b.cols() > y.b.cols(); });
  const int count = static_cast<int>(blocks.size());
  const int row_parts = DivideUp(2 * workers.size(), count);
  workers.ForEach(count * row_parts, [&](int task, Scratch& scratch) {
    const auto& [a, b, c] = blocks[task / row_parts];
    const Range rows = Part(a.cols(), row_parts, task % row_parts, kStripGroup);
    if (rows.size() == 0) return;
    MultiplyTransposedBlock(
        kernel,
        {a.Cols(rows.begin, rows.size()), b, c.Rows(rows.begin, RoundUp(rows.size(), kTileRows))},
        scratch);
  });
}

}  // namespace hearken::cpu
