#include "matrix/cpu/encoder/attention.h"

#include <algorithm>
#include <atomic>

#include "matrix/cpu/encoder/frame-kernel.h"
#include "matrix/cpu/row-kernel.h"
#include "matrix/cpu/tiled-gemm.h"

namespace hearken::cpu {

// What one thread needs.
class AttentionRunner::Lane {
 public:
  explicit Lane(Precision precision) : gemm_(precision, alone_) {}

  void Attend(const AttentionArgs& args, Range frames, int head) {
    const int length = frames.size();
    const int width = args.output.cols();
    const int depth = width / args.heads;
    const ConstMatrixView input = OnHost(args.input).Rows(frames.begin, length);
    const auto part = [&](int index) { return input.Cols(index * width + head * depth, depth); };
    const MatrixView output =
        OnHost(args.output).Rows(frames.begin, length).Cols(head * depth, depth);
    const Panels keys = gemm_.PackTransposeOf(part(1), keys_.Get(gemm_.PanelsSize(depth, length)));
    const Panels values = gemm_.Pack(part(2), values_.Get(gemm_.PanelsSize(length, depth)));
    Panels positions{};
    if (!args.positions.empty()) {
      const ConstMatrixView distances =
          OnHost(args.positions).Rows(args.positions.rows() / 2 + 1 - length, 2 * length - 1);
      positions = gemm_.PackTransposeOf(distances.Cols(head * depth, depth),
                                        positions_.Get(gemm_.PanelsSize(depth, distances.rows())));
    }
    const int blocks = DivideUp(length, kBlockRows);
    for (int block = 0; block < blocks; ++block) {
      const Range rows = Part(length, blocks, block, kTileRows);
      const ConstMatrixView queries = part(0).Rows(rows.begin, rows.size());
      const MatrixView scores = Shape(scores_, rows.size(), length);
      Multiply(queries, keys, scores);
      if (positions.data != nullptr)
        AddPositions(queries, args.position_bias.data() + head * depth, positions, rows, scores);
      for (int row = 0; row < scores.rows(); ++row)
        rows_.activate(Activation::kSoftmax, &scores(row, 0), length, &scores(row, 0));
      Multiply(scores, values, output.Rows(rows.begin, rows.size()));
    }
  }

 private:
  static constexpr int kTileRows = 6;
  static constexpr int kBlockRows = 10 * kTileRows;

  static MatrixView Shape(Scratch& scratch, int rows, int cols) {
    const size_t stride = RoundUp(cols, kLineFloats);
    return {scratch.Get(rows * stride), rows, cols, static_cast<ptrdiff_t>(stride)};
  }

  void Multiply(ConstMatrixView a, const Panels& b, MatrixView c) const {
    const Product product{a, b, {}, c};
    gemm_.Run({&product, 1}, {});
  }

  // Frame i needs the columns from length - 1 - i on, so a block of frames needs only a band.
  void AddPositions(ConstMatrixView queries, const float* bias, const Panels& positions, Range rows,
                    MatrixView scores) {
    const int length = scores.cols();
    const MatrixView biased = Shape(biased_, queries.rows(), queries.cols());
    for (int row = 0; row < queries.rows(); ++row) {
      std::ranges::copy(queries.Row(row), &biased(row, 0));
      frames_.add(bias, biased.Row(row));
    }
    const int first = (length - rows.end) / gemm_.panel_width() * gemm_.panel_width();
    const Panels band{positions.data + gemm_.PanelsSize(positions.depth, first), positions.depth,
                      positions.cols - rows.begin - first};
    const MatrixView products = Shape(products_, queries.rows(), band.cols);
    Multiply(biased, band, products);
    for (int row = 0; row < queries.rows(); ++row)
      frames_.add(&products(row, length - 1 - rows.begin - row - first), scores.Row(row));
  }

  Workers alone_{1};
  TiledGemm gemm_;
  RowKernel rows_ = GetRowKernel();
  FrameKernel frames_ = GetFrameKernel();
  Scratch keys_, values_, positions_, scores_, biased_, products_;
};

AttentionRunner::AttentionRunner(Precision precision, Workers& workers) : workers_(workers) {
  for (int i = 0; i < workers.size(); ++i) lanes_.push_back(std::make_unique<Lane>(precision));
}

AttentionRunner::~AttentionRunner() = default;

void AttentionRunner::Run(const AttentionArgs& args) {
  std::vector<Range> sequences;
  for (int first = 0; const int length : args.lengths) {
    sequences.push_back({first, first + length});
    first += length;
  }
  std::ranges::sort(sequences, std::greater(), &Range::size);
  const int tasks = static_cast<int>(sequences.size()) * args.heads;
  std::atomic<int> next = 0;
  workers_.ForEach(std::min(workers_.size(), tasks), [&](int lane, Scratch&) {
    for (int task = next++; task < tasks; task = next++)
      lanes_[lane]->Attend(args, sequences[task / args.heads], task % args.heads);
  });
}

}  // namespace hearken::cpu
