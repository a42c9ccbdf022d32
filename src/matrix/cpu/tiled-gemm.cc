#include "matrix/cpu/tiled-gemm.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace hearken::cpu {
namespace {

constexpr int kMostBlockRows = 480;
constexpr int kMostBlockDepth = 2 * kMostWords;
// A transposition goes through this many rows of plain floats, a cache line's worth of columns.
constexpr int kStagedRows = kLineFloats;
constexpr int kStagedStride = kMostBlockDepth + kLineFloats;
// Cuts are rounded to whole tiles or lines, so a block may be that much taller.
constexpr size_t kRowsSize = size_t{kMostBlockRows + kStagedRows} * kPackedRowStride;
constexpr size_t kStagedSize = size_t{kStagedRows} * kStagedStride;

}  // namespace

// A depth cut into nearly equal blocks.
class TiledGemm::Blocks {
 public:
  Blocks(const PackKernel& pack, int depth)
      : depth_(depth),
        word_depth_(pack.word_depth),
        size_(RoundUp(DivideUp(depth, DivideUp(depth, kMostWords * word_depth_)),
                      kRoundWords * word_depth_)),
        count_(DivideUp(depth, size_)),
        floats_(RoundUp((size_ / word_depth_ + 1) * pack.panel_width, kLineFloats)) {}

  int count() const { return count_; }
  int begin(int block) const { return block * size_; }
  int size(int block) const { return std::min(size_, depth_ - begin(block)); }
  int words(int block) const { return RoundUp(DivideUp(size(block), word_depth_), kRoundWords); }
  // Of a panel: one block, and all.
  ptrdiff_t floats() const { return floats_; }
  ptrdiff_t panel_floats() const { return floats_ * count_; }

 private:
  int depth_;
  int word_depth_;
  int size_;
  int count_;
  ptrdiff_t floats_;
};

TiledGemm::TiledGemm(Precision precision, Workers& workers)
    : pack_(GetPackKernel(precision)), tiles_(GetTileKernel(precision)), workers_(workers) {}

size_t TiledGemm::PanelsSize(int depth, int cols) const {
  return Blocks(pack_, depth).panel_floats() * DivideUp(cols, pack_.panel_width);
}

Panels TiledGemm::Pack(ConstMatrixView b, float* panels) const {
  const Blocks blocks(pack_, b.rows());
  const int width = pack_.panel_width;
  const int parts = std::min(workers_.size(), DivideUp(b.cols(), width));
  workers_.ForEach(blocks.count() * parts, [&](int task, Scratch&) {
    const int block = task / parts;
    const Range cols = Part(b.cols(), parts, task % parts, width);
    for (int col = cols.begin; col < cols.end; col += width) {
      pack_.panel(&b(blocks.begin(block), col), b.stride(), blocks.size(block),
                  std::min(width, cols.end - col),
                  panels + col / width * blocks.panel_floats() + block * blocks.floats());
    }
  });
  return {panels, b.rows(), b.cols()};
}

Panels TiledGemm::PackTransposeOf(ConstMatrixView b, float* panels) const {
  const Blocks blocks(pack_, b.cols());
  const int width = pack_.panel_width;
  const int parts = std::min(workers_.size(), DivideUp(b.rows(), width));
  workers_.ForEach(parts, [&](int part, Scratch& scratch) {
    float* const staged = scratch.Get(static_cast<size_t>(kMostBlockDepth) * width);
    const Range rows = Part(b.rows(), parts, part, width);
    for (int row = rows.begin; row < rows.end; row += width) {
      const int cols = std::min(width, rows.end - row);
      for (int block = 0; block < blocks.count(); ++block) {
        pack_.transpose(&b(row, blocks.begin(block)), b.stride(), cols, blocks.size(block), staged,
                        width);
        pack_.panel(staged, width, blocks.size(block), cols,
                    panels + row / width * blocks.panel_floats() + block * blocks.floats());
      }
    }
  });
  return {panels, b.cols(), b.rows()};
}

void TiledGemm::UnpackBlocks(const Panels& b, Scratch& scratch,
                             const std::function<void(Range, ConstMatrixView)>& visit) const {
  HEARKEN_CHECK(pack_.word_depth == 1);
  const Blocks blocks(pack_, b.depth);
  const int width = pack_.panel_width;
  for (int block = 0; block < blocks.count(); ++block) {
    const MatrixView plain(scratch.Get(UnpackedSize(b.cols)), blocks.size(block), b.cols);
    workers_.ForRanges(plain.rows(), kLineFloats, [&](Range rows) {
      for (int col = 0; col < b.cols; col += width) {
        const float* const panel =
            b.data + col / width * blocks.panel_floats() + block * blocks.floats();
        for (int row = rows.begin; row < rows.end; ++row)
          std::copy_n(panel + row * width, std::min(width, b.cols - col), &plain(row, col));
      }
    });
    visit({blocks.begin(block), blocks.begin(block) + blocks.size(block)}, plain);
  }
}

// The packed rows fill under half of the level 2 cache.
int TiledGemm::BlockRows(const Blocks& blocks) const {
  static const int64_t cache_bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10, 2 << 20);
  const int64_t rows = cache_bytes / 2 / (int64_t{4} * (blocks.words(0) + kLineFloats));
  return static_cast<int>(std::min<int64_t>(rows, kMostBlockRows));
}

// Does a product of any width, panel by panel.
void TiledGemm::Sweep(PanelProduct product) const {
  const int cols = product.cols;
  const int span = tiles_.span(product.rows);
  const ptrdiff_t step = span / pack_.panel_width * product.panel_stride;
  const float* const after_last = product.next_b;
  for (int col = 0; col < cols; col += span) {
    product.cols = std::min(span, cols - col);
    product.next_b = col + span < cols ? product.b + step : after_last;
    tiles_.multiply(product);
    product.b += step;
    product.c += span;
    if (product.addend != nullptr) product.addend += span;
  }
}

void TiledGemm::RunRows(std::span<const Product> products, Range rows, Scratch& scratch) const {
  struct Piece {
    ConstMatrixView a;
    PanelProduct product;
  };
  std::vector<Piece> pieces;
  float* const packed = scratch.Get(kRowsSize);
  Lookahead lookahead;
  const int parts = DivideUp(rows.size(), BlockRows(Blocks(pack_, products.front().b.depth)));
  for (int part = 0; part < parts; ++part) {
    const Range some = Part(rows.size(), parts, part, tiles_.tile_rows);
    const int row = rows.begin + some.begin;
    for (const auto& [a, b, addend, c] : products) {
      const Blocks blocks(pack_, b.depth);
      for (int block = 0; block < blocks.count(); ++block) {
        const bool to_c = block > 0 || addend.data() == c.data();
        pieces.push_back({a.Rows(row, some.size()).Cols(blocks.begin(block), blocks.size(block)),
                          {.rows = some.size(),
                           .cols = b.cols,
                           .words = blocks.words(block),
                           .a = packed,
                           .b = b.data + block * blocks.floats(),
                           .panel_stride = blocks.panel_floats(),
                           .addend = to_c ? &c(row, 0) : addend.data(),
                           .addend_stride = to_c ? c.stride() : 0,
                           .c = &c(row, 0),
                           .c_stride = c.stride(),
                           .next_b = nullptr,
                           .lookahead = &lookahead}});
      }
    }
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    auto& [a, product] = pieces[i];
    pack_.rows(a.data(), a.stride(), a.rows(), a.cols(), packed);
    if (i + 1 < pieces.size()) {
      product.next_b = pieces[i + 1].product.b;
      lookahead = {pieces[i + 1].a, DivideUp(a.rows(), tiles_.tile_rows) *
                                        DivideUp(product.cols, pack_.panel_width)};
    }
    Sweep(product);
  }
}

size_t TiledGemm::ScratchSize(std::span<const int> target_cols) const {
  size_t size = kRowsSize + kStagedSize;
  for (const int cols : target_cols) size += PanelsSize(kMostWords * pack_.word_depth, cols);
  return size;
}

void TiledGemm::RunTransposed(const TransposedProduct& product, Range cols,
                              Scratch& scratch) const {
  const ConstMatrixView a = product.a.Cols(cols.begin, cols.size());
  const Blocks blocks(pack_, a.rows());
  const int width = pack_.panel_width;
  std::vector<int> target_cols;
  int panel_count = 0;
  for (const auto& target : product.targets) {
    target_cols.push_back(target.b.cols());
    panel_count += DivideUp(target.b.cols(), width);
  }
  float* const packed = scratch.Get(ScratchSize(target_cols));
  float* const staged = packed + kRowsSize;
  float* const panels = staged + kStagedSize;
  const int parts = DivideUp(a.cols(), BlockRows(blocks));
  const auto piece_of = [&](int index) -> ConstMatrixView {
    const int block = index / parts;
    if (block == blocks.count()) return {};
    const Range some = Part(a.cols(), parts, index % parts, kStagedRows);
    return a.Rows(blocks.begin(block), blocks.size(block)).Cols(some.begin, some.size());
  };

  for (int block = 0; block < blocks.count(); ++block) {
    const int depth = blocks.size(block);
    float* panel = panels;
    for (const auto& [b, c] : product.targets) {
      for (int col = 0; col < b.cols(); col += width, panel += blocks.floats()) {
        pack_.panel(&b(blocks.begin(block), col), b.stride(), depth,
                    std::min(width, b.cols() - col), panel);
      }
    }
    for (int part = 0, row = cols.begin; part < parts; ++part) {
      const ConstMatrixView piece = piece_of(block * parts + part);
      for (int col = 0; col < piece.cols(); col += kStagedRows) {
        const int count = std::min(kStagedRows, piece.cols() - col);
        float* const rows = packed + col * kPackedRowStride;
        const auto [plain, stride] = pack_.word_depth == 1 ? std::pair(rows, kPackedRowStride)
                                                           : std::pair(staged, kStagedStride);
        pack_.transpose(&piece(0, col), a.stride(), depth, count, plain, stride);
        pack_.rows(plain, stride, count, depth, rows);
      }
      Lookahead lookahead(piece_of(block * parts + part + 1),
                          DivideUp(piece.cols(), tiles_.tile_rows) * panel_count);
      panel = panels;
      for (const auto& [b, c] : product.targets) {
        float* const next = panel + DivideUp(b.cols(), width) * blocks.floats();
        Sweep({.rows = piece.cols(),
               .cols = b.cols(),
               .words = blocks.words(block),
               .a = packed,
               .b = panel,
               .panel_stride = blocks.floats(),
               .addend = &c(row, 0),
               .addend_stride = c.stride(),
               .c = &c(row, 0),
               .c_stride = c.stride(),
               .next_b = &c == &product.targets.back().c ? panels : next,
               .lookahead = &lookahead});
        panel = next;
      }
      row += piece.cols();
    }
  }
}

void TiledGemm::Run(std::span<const Product> products,
                    std::span<const TransposedProduct> transposed) const {
  constexpr int kFewestRows = 48;  // That repay fetching the panels.
  // Each task of a transposed product packs all its targets, so there are as few as can keep the
  // threads busy. They go first, and the small tasks of the others even out the threads.
  struct Share {
    const TransposedProduct& product;
    Range cols;
  };
  std::vector<Share> shares;
  for (const TransposedProduct& product : transposed) {
    const int parts = std::min(DivideUp(workers_.size(), static_cast<int>(transposed.size())),
                               DivideUp(product.a.cols(), kFewestRows));
    for (int part = 0; part < parts; ++part) {
      shares.push_back({product, Part(product.a.cols(), parts, part, kStagedRows)});
    }
  }
  const int rows = products.empty() ? 0 : products.front().a.rows();
  int row_parts = std::min(workers_.size(), DivideUp(rows, kFewestRows));
  if (row_parts > 1) row_parts *= std::clamp(rows / (4 * kFewestRows * row_parts), 1, 12);
  const int first_rows = static_cast<int>(shares.size());
  workers_.ForEach(first_rows + row_parts, [&](int task, Scratch& scratch) {
    if (task < first_rows) return RunTransposed(shares[task].product, shares[task].cols, scratch);
    RunRows(products, Part(rows, row_parts, task - first_rows, tiles_.tile_rows), scratch);
  });
}

size_t TiledGemm::StepRowsSize(int capacity, int depth) const {
  return static_cast<size_t>(capacity) * kPackedRowStride * Blocks(pack_, depth).count();
}

void TiledGemm::PackStepRow(const float* values, int row, const StepRows& rows) const {
  const Blocks blocks(pack_, rows.depth);
  for (int block = 0; block < blocks.count(); ++block) {
    pack_.rows(values + blocks.begin(block), 0, 1, blocks.size(block),
               rows.data + (static_cast<size_t>(block) * rows.capacity + row) * kPackedRowStride);
  }
}

void TiledGemm::MultiplyStep(const StepRows& a, const Panels& b, bool add, bool backwards,
                             MatrixView c) const {
  if (c.rows() == 0) return;
  const Blocks blocks(pack_, b.depth);
  const int span = tiles_.span(c.rows());
  const int spans = DivideUp(b.cols, span);
  const ptrdiff_t span_floats = span / pack_.panel_width * blocks.panel_floats();
  const int step = backwards ? -1 : 1;
  Lookahead none;
  PanelProduct product{};
  product.rows = c.rows();
  product.panel_stride = blocks.panel_floats();
  product.addend_stride = product.c_stride = c.stride();
  product.lookahead = &none;
  for (int left = spans, index = backwards ? spans - 1 : 0; left > 0; --left, index += step) {
    const float* const first = b.data + index * span_floats;
    product.cols = std::min(span, b.cols - index * span);
    product.c = &c(0, index * span);
    for (int block = 0; block < blocks.count(); ++block) {
      product.words = blocks.words(block);
      product.a = a.data + static_cast<size_t>(block) * a.capacity * kPackedRowStride;
      product.b = first + block * blocks.floats();
      product.addend = add || block > 0 ? product.c : nullptr;
      product.next_b = block + 1 < blocks.count() ? product.b + blocks.floats()
                       : left > 1                 ? first + step * span_floats
                                                  : nullptr;
      tiles_.multiply(product);
    }
  }
}

}  // namespace hearken::cpu
