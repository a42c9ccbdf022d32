#include "matrix/self-check/op-trials.h"

#include <cmath>
#include <deque>
#include <tuple>
#include <utility>

#include "base/random.h"
#include "matrix/device-buffer.h"
#include "matrix/encoder-ops.h"

namespace hearken {

class OpTrial::Data {
 public:
  explicit Data(Backend& device) : backend(device), ops(device.encoder_ops()) {}

  Matrix Draw(int rows, size_t cols, double peak = 1) {
    Matrix values(rows, static_cast<int>(cols));
    for (float& value : values.values()) value = static_cast<float>(random_.Uniform(-peak, peak));
    return values;
  }
  DeviceView Input(int rows, size_t cols, double peak = 1) {
    return buffers_.emplace_back(backend).Assign(Draw(rows, cols, peak));
  }
  DeviceView Blank(int rows, size_t cols, float value = NAN) {
    const DeviceView view = buffers_.emplace_back(backend).Resize(rows, cols);
    backend.Fill(view, value);
    return view;
  }

  // The view's final values are a result.
  DeviceView Watch(DeviceView view) { return watched_.emplace_back(view); }
  // With gaps between its rows.
  DeviceView Output(int rows, int cols) { return Watch(Blank(rows, cols + 3).Cols(1, cols)); }
  template <typename T>
  void Keep(const std::vector<T>& values) {
    results_.emplace_back(1, static_cast<int>(values.size()),
                          std::vector<float>(values.begin(), values.end()));
  }

  std::vector<Matrix> Finish() {
    for (const DeviceView view : watched_) results_.push_back(Download(backend, view));
    return std::move(results_);
  }

  Backend& backend;
  EncoderOps& ops;

 private:
  Random random_{1};
  std::deque<DeviceBuffer> buffers_;
  std::vector<DeviceView> watched_;
  std::vector<Matrix> results_;
};

namespace {

using Data = OpTrial::Data;

// More than a warp has lanes, and no multiple of anything.
constexpr int kRows = 37;
constexpr int kCols = 45;

void Copies(Data& data) {
  data.backend.Upload(data.Draw(kRows, kCols), data.Output(kRows, kCols));
  data.backend.Fill(data.Output(kRows, kCols), 2);
  const DeviceView ahead = data.Output(kRows, kCols);
  data.backend.Synchronize();
  data.backend.UploadAhead(data.Draw(kRows, kCols), ahead);
  data.backend.Synchronize();
}

void Gather(Data& data) {
  const std::vector<int32_t> rows{4, -1, 0, kRows - 1, 4};
  const DeviceView source = data.Input(kRows, kCols);
  data.backend.GatherRows({rows, source, data.Output(5, kCols)});
  data.backend.GatherRows({rows, source, data.Watch(data.Input(5, kCols)), true});
}

void Linear(Data& data) {
  const LinearShape shape{kCols, 72, data.backend.precision()};
  const DeviceView parameters = data.Input(1, shape.parameter_count());
  const DeviceView packed = data.Blank(1, data.backend.PackedLinearSize(shape));
  const DeviceView input = data.Input(kRows, kCols);
  data.backend.PackLinear(shape, parameters, packed);
  data.backend.Linear({shape, packed, input, data.Output(kRows, shape.outputs)});
  data.backend.LinearGradient({parameters, input, data.Input(kRows, shape.outputs),
                               data.Output(kRows, kCols),
                               data.Watch(data.Input(1, shape.parameter_count()))});
}

void Activations(Data& data) {
  for (const Activation activation :
       {Activation::kSigmoid, Activation::kTanh, Activation::kSoftmax, Activation::kLogSoftmax}) {
    const DeviceView output = data.Output(11, kCols);
    data.backend.Activate(activation, data.Input(11, kCols, 4), output);
    if (activation == Activation::kSigmoid || activation == Activation::kTanh)
      data.backend.ActivationGradient(activation, output, data.Watch(data.Input(11, kCols)));
  }
}

DeviceView Drop(Data& data, DeviceView values) {
  std::vector<uint32_t> seeds(values.rows());
  for (size_t row = 0; row < seeds.size(); ++row) seeds[row] = 7919 * row;
  data.backend.Dropout({seeds, 0.25F, values});
  return values;
}

void Dropout(Data& data) { Drop(data, data.Watch(data.Input(kRows, kCols))); }

void RunLstm(Data& data, const LstmShape& shape, const BatchLayout& batch, Pass pass,
             CellDropout dropout = CellDropout::kNone) {
  Backend& backend = data.backend;
  const int rows = batch.rows();
  const DeviceView packed = data.Blank(1, backend.PackedLstmSize(shape, pass));
  backend.PackLstm(shape, pass, data.Input(1, shape.parameter_count(), 2 / std::sqrt(shape.cells)),
                   packed);
  LstmArgs args{shape,
                pass,
                batch,
                packed,
                data.Input(rows, shape.inputs),
                data.Blank(rows, backend.LstmReserveWidth(shape, pass)),
                dropout};
  if (dropout != CellDropout::kNone) args.mask = Drop(data, data.Blank(rows, shape.outputs(), 1));
  if (shape.directions == 1) args.state = data.Watch(data.Input(batch.size(), 2 * shape.outputs()));
  backend.Lstm(args, data.Output(rows, shape.outputs()));
  if (pass == Pass::kInference) return;
  backend.LstmGradient(args, {data.Input(rows, shape.outputs()), data.Output(rows, shape.inputs),
                              data.Watch(data.Input(1, shape.parameter_count()))});
}

void Lstm(Data& data) {
  RunLstm(data, {13, 11, 2}, BatchLayout({9, 8, 5, 1}), Pass::kTraining, CellDropout::kUpdate);
}

// The product is deeper than the loads that a thread has in flight.
void DeepLstm(Data& data) {
  RunLstm(data, {5, 83, 2}, BatchLayout({3, 2}), Pass::kTraining, CellDropout::kState);
}

// A card takes wider tiles for a batch of more blocks than it holds at once.
BatchLayout LargeBatch(int utterances) {
  std::vector<int> lengths(utterances, 1);
  std::fill_n(lengths.begin(), 45, 3);
  return BatchLayout(std::move(lengths));
}

void LargeBatchLstm(Data& data) { RunLstm(data, {3, 41, 2}, LargeBatch(711), Pass::kTraining); }

void LstmInference(Data& data) {
  RunLstm(data, {13, 11, 2}, BatchLayout({6, 3}), Pass::kInference);
}

void StreamingLstm(Data& data) {
  RunLstm(data, {13, 11, 1}, BatchLayout({5, 2}), Pass::kInference);
  RunLstm(data, {3, 41, 1}, LargeBatch(1411), Pass::kInference);
}

void Ctc(Data& data) {
  const BatchLayout batch({45, 30, 2});
  std::vector<int32_t> many(19);
  for (size_t i = 0; i < many.size(); ++i) many[i] = static_cast<int32_t>(1 + i * i % 5);
  Ragged<int32_t> labels;
  for (const std::vector<int32_t>& own : {many, {7, 7, 2}, {}}) labels.Append(own);
  data.Keep(data.backend.CtcLoss(
      {batch, labels, data.Input(batch.rows(), kCols, 3), data.Output(batch.rows(), kCols)}));
}

void Consistency(Data& data) {
  data.backend.AddConsistencyGradient(
      {4, data.Input(10, kCols, 3), data.Watch(data.Input(10, kCols))});
}

void Argmax(Data& data) { data.Keep(data.backend.Argmax(data.Input(kRows, kCols))); }

void SumOfSquares(Data& data) {
  data.Keep(std::vector{data.backend.SumOfSquares(data.Input(1, 2501))});
}

void Update(Data& data) {
  for (const UpdateRule rule : {UpdateRule::kSgd, UpdateRule::kRmsProp, UpdateRule::kAdamW}) {
    const float limit = rule == UpdateRule::kAdamW ? 0 : 0.8F;
    const auto row = [&] { return data.Watch(data.Input(1, 1201)); };
    data.backend.Update({{rule, 0.5F, 0.9F, 0.7F, limit, 0.6F, 0.4F, 1e-3F, 0.95F},
                         row(),
                         row(),
                         row(),
                         data.Watch(data.Blank(1, 1201, 0.3F))});
  }
}

void Muon(Data& data) {
  const LstmShape shape{19, 6, 1};
  const auto row = [&] { return data.Watch(data.Input(1, shape.parameter_count())); };
  data.backend.MuonUpdate(
      {{1, 0.9F, 0.7F, 0.1F},
       shape,
       row(),
       row(),
       row(),
       data.Blank(MuonArgs::WorkspaceRows(shape), MuonArgs::WorkspaceCols(shape))});
}

// A plain layer, and convolutions whose windows overlap a little and a lot.
void Dense(Data& data) {
  constexpr int kChannels = 16;
  for (const auto& [kernel, stride, nonlinearity] :
       {std::tuple(4, 4, Nonlinearity::kGelu), std::tuple(3, 2, Nonlinearity::kRelu),
        std::tuple(5, 1, Nonlinearity::kSilu)}) {
    const LinearShape shape{kernel * kChannels, 24, data.backend.precision()};
    const DeviceView packed = data.Blank(1, data.ops.PackedDenseSize(shape));
    data.ops.PackDense(shape, data.Draw(shape.outputs, shape.inputs + 1), packed);
    const ConstDeviceView windows(data.Input(kRows * stride + kernel, kChannels).data(), kRows,
                                  shape.inputs, ptrdiff_t{stride} * kChannels);
    // Tensor cores may take other kernels for outputs that are aligned.
    data.ops.Dense(
        {shape, packed, windows, data.Watch(data.Blank(kRows, shape.outputs)), nonlinearity});
  }
}

void LayerNorm(Data& data) {
  const DeviceView parameters = data.Input(2, kCols);
  const DeviceView values = data.Watch(data.Input(11, kCols));
  data.ops.LayerNorm({parameters, 0.01F, values, data.Input(11, kCols), data.Output(11, kCols),
                      Nonlinearity::kGelu});
  const DeviceView in_place = data.Watch(data.Input(11, kCols));
  data.ops.LayerNorm({parameters, 0.01F, in_place, {}, in_place});
}

void Depthwise(Data& data) {
  const DeviceView parameters = data.Input(5 * 3 + 1, kCols);
  for (const int channels : {1, kCols}) {
    data.ops.Depthwise({{5, 2, 2},
                        {3, 2, 1},
                        6,
                        parameters,
                        data.Input(7, size_t{6} * channels),
                        data.Output(4, 3 * kCols),
                        Nonlinearity::kRelu});
  }
}

void Attention(Data& data) {
  constexpr size_t kWidth = 24;
  const std::vector<int> lengths{1, kRows, 7};
  const DeviceView input = data.Input(kRows + 8, 3 * kWidth);
  data.ops.Attention({3, lengths, input, data.Watch(data.Blank(input.rows(), kWidth))});
  data.ops.Attention({3, lengths, input, data.Output(input.rows(), kWidth),
                      data.Input(2 * kRows + 3, kWidth), data.Input(1, kWidth)});
}

void GluAndAdd(Data& data) {
  const DeviceView output = data.Output(kRows, kCols);
  data.ops.Glu(data.Input(kRows, size_t{2} * kCols, 3), output);
  data.ops.Add(data.Input(kRows, kCols), output);
}

constexpr OpTrial kTrials[] = {
    {"copying", Copies},
    {"gathering rows", Gather},
    {"the linear layer", Linear, true},
    {"activations", Activations},
    {"dropout", Dropout},
    {"the LSTM", Lstm, true, 2},
    {"the LSTM with many cells", DeepLstm},
    {"the LSTM with a large batch", LargeBatchLstm},
    {"the LSTM in inference", LstmInference},
    {"the streaming LSTM", StreamingLstm},
    {"the CTC loss", Ctc},
    {"the consistency loss", Consistency},
    {"argmax", Argmax},
    {"the sum of squares", SumOfSquares},
    {"SGD, RMSProp and AdamW", Update},
    {"Muon", Muon, true, 6},
    {"the dense layer and convolution", Dense, true},
    {"layer normalisation", LayerNorm},
    {"depthwise convolution", Depthwise},
    {"attention", Attention, true},
    {"GLU and addition", GluAndAdd},
};

}  // namespace

std::vector<Matrix> OpTrial::Run(Backend& backend) const {
  Data data(backend);
  action(data);
  return data.Finish();
}

std::span<const OpTrial> OpTrials() { return kTrials; }

}  // namespace hearken
