#include "matrix/cuda/muon.h"

#include <utility>

#include "matrix/cuda/muon-kernels.h"

namespace hearken::cuda {

void QueueMuonUpdate(cudaStream_t stream, Blas& blas, const MuonArgs& args) {
  const int cells = args.shape.cells;
  const MuonArrays arrays{args.shape.inputs,           cells,
                          args.shape.direction_size(), args.weights.data(),
                          args.gradient.data(),        args.velocity.data()};
  MuonArgs::Buffers buffers = args.SplitWorkspace();
  const auto multiply = [&](DeviceView left, DeviceView right, bool transposed, DeviceView target) {
    for (int row = 0; row < target.rows(); row += cells) {
      blas.Multiply({left.Rows(row, cells)}, {right.Rows(row, cells), transposed},
                    Blas::Result::kOverwrite, target.Rows(row, cells));
    }
  };
  QueueMuonDirection(stream, args.settings, arrays, Writable(buffers.x), Writable(buffers.gram));
  for (int step = 0; step < MuonSettings::kSteps; ++step) {
    multiply(buffers.x, buffers.x, true, buffers.gram);
    multiply(buffers.gram, buffers.gram, false, buffers.factor);
    QueueMuonFactor(stream, Readable(buffers.gram), Writable(buffers.factor));
    multiply(buffers.factor, buffers.x, false, buffers.next_x);
    std::swap(buffers.x, buffers.next_x);
  }
  QueueMuonStep(stream, args.settings, arrays, Readable(buffers.x));
}

}  // namespace hearken::cuda
