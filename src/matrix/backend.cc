#include "matrix/backend.h"

#include <algorithm>

#include "base/host-memory.h"
#include "matrix/ctc-labels.h"

namespace hearken {
namespace {

template <typename View>
bool HasShape(const View& view, int rows, size_t cols) {
  return view.rows() == rows && static_cast<size_t>(view.cols()) == cols;
}

template <typename A, typename B>
bool SameShape(const A& a, const B& b) {
  return HasShape(a, b.rows(), b.cols());
}

bool IsQuantized(const WeightMatrix& matrix, int rows, int cols) {
  return matrix.is_quantized() && matrix.values.rows == rows && matrix.values.cols == cols &&
         std::ssize(matrix.row_scales) == rows && std::ssize(matrix.col_scales) == cols;
}

}  // namespace

size_t Backend::SpareMemory() const {
  return std::min(FreeMemory() / 8 * 7, limit_ - std::min(limit_, held_));
}

float* Backend::Acquire(size_t count) {
  const size_t bytes = count * sizeof(float);
  if (bytes > limit_ - std::min(limit_, held_)) {
    throw OutOfMemory(
        "the network does not fit in the {} of --max-memory; raise it, or use a smaller network",
        FormatBytes(limit_));
  }
  float* data = Allocate(count);
  held_ += bytes;
  return data;
}

void Backend::Return(float* data, size_t count) noexcept {
  Free(data, count);
  held_ -= count * sizeof(float);
}

void Backend::Upload(ConstMatrixView source, DeviceView target) {
  HEARKEN_CHECK(SameShape(source, target));
  if (!source.empty()) DoUpload(source, target);
}

void Backend::UploadAhead(ConstMatrixView source, DeviceView target) {
  HEARKEN_CHECK(SameShape(source, target));
  if (!source.empty()) DoUploadAhead(source, target);
}

void Backend::Download(ConstDeviceView source, MatrixView target) {
  HEARKEN_CHECK(SameShape(source, target));
  if (!source.empty()) DoDownload(source, target);
}

void Backend::Fill(DeviceView target, float value) {
  if (!target.empty()) DoFill(target, value);
}

void Backend::CheckLinear(const LinearShape& shape, ConstDeviceView packed) const {
  HEARKEN_CHECK(shape.inputs > 0 && shape.outputs > 0);
  HEARKEN_CHECK(shape.precision == precision_ || shape.precision == Precision::kFp32);
  HEARKEN_CHECK(HasShape(packed, 1, PackedLinearSize(shape)));
}

void Backend::PackLinear(const LinearShape& shape, ConstDeviceView parameters, DeviceView packed) {
  CheckLinear(shape, packed);
  HEARKEN_CHECK(shape.precision != Precision::kInt8 &&
                HasShape(parameters, 1, shape.parameter_count()));
  DoPackLinear(shape, parameters, packed);
}

void Backend::Linear(const LinearArgs& args) {
  CheckLinear(args.shape, args.packed);
  HEARKEN_CHECK(args.input.cols() == args.shape.inputs);
  HEARKEN_CHECK(HasShape(args.output, args.input.rows(), args.shape.outputs));
  if (!args.input.empty()) DoLinear(args);
}

void Backend::PackQuantized(const LinearShape& shape, const LinearWeights& weights,
                            DeviceView packed) {
  CheckLinear(shape, packed);
  HEARKEN_CHECK(shape.precision == Precision::kInt8 && std::ssize(weights.bias) == shape.outputs);
  HEARKEN_CHECK(IsQuantized(weights.matrix, shape.outputs, shape.inputs));
  DoPackQuantized(shape, weights, packed);
}

void Backend::PackQuantized(const LstmShape& shape, std::span<const LstmWeights> directions,
                            DeviceView packed) {
  HEARKEN_CHECK(precision_ == Precision::kInt8 && std::ssize(directions) == shape.directions);
  HEARKEN_CHECK(HasShape(packed, 1, PackedLstmSize(shape, Pass::kInference)));
  for (const LstmWeights& weights : directions) {
    HEARKEN_CHECK(IsQuantized(weights.input, 4 * shape.cells, shape.inputs));
    HEARKEN_CHECK(IsQuantized(weights.recurrent, 4 * shape.cells, shape.cells));
    HEARKEN_CHECK(std::ssize(weights.bias) == 4 * shape.cells);
    for (const auto& peephole : weights.peepholes)
      HEARKEN_CHECK(std::ssize(peephole) == shape.cells);
  }
  DoPackQuantized(shape, directions, packed);
}

void Backend::DoPackQuantized(const LinearShape&, const LinearWeights&, DeviceView) {
  FailCheck("a device with int8 packs it", __FILE__, __LINE__);
}

void Backend::DoPackQuantized(const LstmShape&, std::span<const LstmWeights>, DeviceView) {
  FailCheck("a device with int8 packs it", __FILE__, __LINE__);
}

void Backend::LinearGradient(const LinearGradientArgs& args) {
  const LinearShape shape{args.input.cols(), args.output_grad.cols()};
  HEARKEN_CHECK(args.input.rows() == args.output_grad.rows() && shape.inputs > 0 &&
                shape.outputs > 0);
  HEARKEN_CHECK(HasShape(args.parameters, 1, shape.parameter_count()));
  HEARKEN_CHECK(SameShape(args.parameter_grad, args.parameters));
  HEARKEN_CHECK(args.input_grad.empty() || SameShape(args.input_grad, args.input));
  if (!args.input.empty()) DoLinearGradient(args);
}

void Backend::PackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters,
                       DeviceView packed) {
  HEARKEN_CHECK(shape.inputs > 0 && shape.cells > 0 && precision_ != Precision::kInt8);
  HEARKEN_CHECK(shape.directions == 1 || shape.directions == 2);
  HEARKEN_CHECK(HasShape(parameters, 1, shape.parameter_count()));
  HEARKEN_CHECK(HasShape(packed, 1, PackedLstmSize(shape, pass)));
  DoPackLstm(shape, pass, parameters, packed);
}

void Backend::CheckLstm(const LstmArgs& args) const {
  const int rows = args.batch.rows();
  HEARKEN_CHECK(precision_ != Precision::kInt8 ||
                (args.pass == Pass::kInference && args.dropout == CellDropout::kNone));
  HEARKEN_CHECK(HasShape(args.packed, 1, PackedLstmSize(args.shape, args.pass)));
  HEARKEN_CHECK(HasShape(args.input, rows, args.shape.inputs));
  HEARKEN_CHECK(HasShape(args.reserve, rows, LstmReserveWidth(args.shape, args.pass)));
  HEARKEN_CHECK(args.reserve.stride() == args.reserve.cols());
  HEARKEN_CHECK(args.dropout == CellDropout::kNone ||
                HasShape(args.mask, rows, args.shape.outputs()));
  HEARKEN_CHECK(args.state.empty() ||
                (args.pass == Pass::kInference && args.shape.directions == 1 &&
                 HasShape(args.state, args.batch.size(), size_t{2} * args.shape.cells)));
}

void Backend::Lstm(const LstmArgs& args, DeviceView output) {
  CheckLstm(args);
  HEARKEN_CHECK(HasShape(output, args.batch.rows(), args.shape.outputs()));
  if (!output.empty()) DoLstm(args, output);
  if (args.state.empty()) return;
  std::vector<int32_t> last_rows(args.batch.size());
  for (int i = 0; i < args.batch.size(); ++i)
    last_rows[i] = args.batch.row(i, args.batch.length(i) - 1);
  GatherRows({last_rows, output, args.state.Cols(args.shape.cells, args.shape.cells)});
}

void Backend::LstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients) {
  CheckLstm(args);
  HEARKEN_CHECK(args.pass == Pass::kTraining);
  HEARKEN_CHECK(HasShape(gradients.output_grad, args.batch.rows(), args.shape.outputs()));
  HEARKEN_CHECK(gradients.input_grad.empty() || SameShape(gradients.input_grad, args.input));
  HEARKEN_CHECK(HasShape(gradients.parameter_grad, 1, args.shape.parameter_count()));
  if (!args.input.empty()) DoLstmGradient(args, gradients);
}

void Backend::Activate(Activation activation, ConstDeviceView input, DeviceView output) {
  HEARKEN_CHECK(SameShape(input, output));
  if (!input.empty()) DoActivate(activation, input, output);
}

void Backend::ActivationGradient(Activation activation, ConstDeviceView output, DeviceView grad) {
  HEARKEN_CHECK(activation == Activation::kSigmoid || activation == Activation::kTanh);
  HEARKEN_CHECK(SameShape(output, grad));
  if (!grad.empty()) DoActivationGradient(activation, output, grad);
}

void Backend::Dropout(const DropoutArgs& args) {
  HEARKEN_CHECK(args.probability >= 0 && args.probability < 1);
  HEARKEN_CHECK(args.row_seeds.size() == static_cast<size_t>(args.values.rows()));
  if (!args.values.empty()) DoDropout(args);
}

void Backend::GatherRows(const GatherArgs& args) {
  HEARKEN_CHECK(std::ssize(args.rows) == args.target.rows() &&
                args.source.cols() == args.target.cols());
  HEARKEN_CHECK(std::ranges::all_of(
      args.rows, [&](int32_t row) { return row >= -1 && row < args.source.rows(); }));
  if (!args.target.empty()) DoGatherRows(args);
}

void Backend::AddConsistencyGradient(const ConsistencyArgs& args) {
  HEARKEN_CHECK(args.logits.rows() % 2 == 0 && SameShape(args.logits, args.logit_grad));
  if (!args.logits.empty()) DoAddConsistencyGradient(args);
}

std::vector<float> Backend::CtcLoss(const CtcArgs& args) {
  if (args.labels.size() != args.batch.size()) {
    throw Error("CTC was given {} label sequences for {} utterances", args.labels.size(),
                args.batch.size());
  }
  if (args.logits.rows() != args.batch.rows()) {
    throw Error("CTC was given {} frames, but the utterances' lengths add up to {}",
                args.logits.rows(), args.batch.rows());
  }
  HEARKEN_CHECK(args.logit_grad.empty() || SameShape(args.logit_grad, args.logits));
  if (args.batch.size() == 0) return {};
  if (args.logits.cols() == 0) throw Error("CTC needs at least one output, for the blank");
  for (int utterance = 0; utterance < args.batch.size(); ++utterance) {
    WithContext(fmt::format("utterance {} of the batch", utterance),
                [&] { CheckCtcLabels(args.labels[utterance], args.logits.cols()); });
  }
  return DoCtcLoss(args);
}

std::vector<int32_t> Backend::Argmax(ConstDeviceView values) {
  if (values.rows() == 0) return {};
  HEARKEN_CHECK(values.cols() > 0);
  return DoArgmax(values);
}

double Backend::SumOfSquares(ConstDeviceView values) {
  if (values.empty()) return 0;
  HEARKEN_CHECK(values.rows() == 1);
  return DoSumOfSquares(values);
}

void Backend::Update(const UpdateArgs& args) {
  if (args.weights.empty()) return;
  HEARKEN_CHECK(args.weights.rows() == 1);
  HEARKEN_CHECK(SameShape(args.weights, args.gradient) && SameShape(args.weights, args.velocity));
  HEARKEN_CHECK(args.settings.rule == UpdateRule::kSgd || SameShape(args.weights, args.squares));
  DoUpdate(args);
}

void Backend::MuonUpdate(const MuonArgs& args) {
  HEARKEN_CHECK(args.weights.rows() == 1 && args.weights.size() == args.shape.parameter_count());
  HEARKEN_CHECK(SameShape(args.weights, args.gradient) && SameShape(args.weights, args.velocity));
  HEARKEN_CHECK(args.workspace.rows() == MuonArgs::WorkspaceRows(args.shape) &&
                args.workspace.cols() == MuonArgs::WorkspaceCols(args.shape));
  DoMuonUpdate(args);
}

}  // namespace hearken
