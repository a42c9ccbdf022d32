#include "model/lstm/layers.h"

#include <optional>
#include <vector>

#include "base/random.h"

namespace hearken {
namespace {

class AffineLayer final : public Layer {
 public:
  AffineLayer(Backend& backend, const LayerSpec& spec, ConstDeviceView parameters)
      : backend_(backend),
        shape_{spec.input_dim, spec.output_dim, backend.precision()},
        parameters_(parameters),
        packed_(backend) {}

  void Forward(const LayerContext&, ConstDeviceView input, DeviceView output) override {
    if (!is_packed_)
      backend_.PackLinear(shape_, parameters_,
                          packed_.Resize(1, backend_.PackedLinearSize(shape_)));
    is_packed_ = true;
    backend_.Linear({shape_, packed_.view(), input, output});
  }

  DeviceView Backward(const LayerContext&, const Flow& flow) override {
    backend_.LinearGradient(
        {parameters_, flow.input, flow.output_grad, flow.input_grad, flow.parameter_grad});
    return flow.input_grad;
  }

  void ParametersChanged() override { is_packed_ = false; }

  Footprint BatchBytes(Pass, const BatchLayout&) const override {
    return {sizeof(float) * backend_.PackedLinearSize(shape_)};
  }

  void ReleaseBatchMemory() override {
    is_packed_ = false;
    packed_.Release();
  }

 private:
  Backend& backend_;
  LinearShape shape_;
  ConstDeviceView parameters_;
  bool is_packed_ = false;
  DeviceBuffer packed_;
};

class ActivationLayer final : public Layer {
 public:
  ActivationLayer(Backend& backend, Activation activation)
      : backend_(backend), activation_(activation) {}

  void Forward(const LayerContext&, ConstDeviceView input, DeviceView output) override {
    backend_.Activate(activation_, input, output);
  }

  DeviceView Backward(const LayerContext&, const Flow& flow) override {
    backend_.ActivationGradient(activation_, flow.output, flow.output_grad);
    return flow.output_grad;
  }

 private:
  Backend& backend_;
  Activation activation_;
};

class LstmLayer final : public Layer {
 public:
  LstmLayer(Backend& backend, const LayerSpec& spec, int index, ConstDeviceView parameters)
      : backend_(backend),
        shape_(spec.lstm_shape()),
        dropout_(spec.dropout),
        index_(index),
        parameters_(parameters),
        packed_(backend),
        reserve_(backend),
        mask_(backend) {}

  void Forward(const LayerContext& context, ConstDeviceView input, DeviceView output) override {
    const bool training = context.pass == Pass::kTraining;
    if (packed_for_ != context.pass) {
      packed_for_.reset();
      backend_.PackLstm(shape_, context.pass, parameters_,
                        packed_.Resize(1, backend_.PackedLstmSize(shape_, context.pass)));
      packed_for_ = context.pass;
    }
    (training ? reserve_ : context.scratch)
        .Resize(input.rows(), backend_.LstmReserveWidth(shape_, context.pass));
    if (training && dropout_.drops_cells()) {
      backend_.Fill(mask_.Resize(input.rows(), shape_.outputs()), 1);
      Drop(context, kCells, mask_.view());
    }
    backend_.Lstm(Args(context, input), output);
    if (training) Drop(context, kOutput, output);
  }

  DeviceView Backward(const LayerContext& context, const Flow& flow) override {
    Drop(context, kOutput, flow.output_grad);
    backend_.LstmGradient(Args(context, flow.input),
                          {flow.output_grad, flow.input_grad, flow.parameter_grad});
    return flow.input_grad;
  }

  void ParametersChanged() override { packed_for_.reset(); }

  Footprint BatchBytes(Pass pass, const BatchLayout& batch) const override {
    const size_t column = sizeof(float) * batch.rows();
    const size_t reserve = column * backend_.LstmReserveWidth(shape_, pass);
    Footprint bytes{sizeof(float) * backend_.PackedLstmSize(shape_, pass), 0,
                    backend_.LstmScratchBytes(shape_, pass, batch)};
    if (pass == Pass::kInference) {
      bytes.shared_scratch = reserve;
    } else {
      bytes.own += reserve + (dropout_.drops_cells() ? column * shape_.outputs() : 0);
    }
    return bytes;
  }

  void ReleaseBatchMemory() override {
    packed_for_.reset();
    for (DeviceBuffer* buffer : {&packed_, &reserve_, &mask_}) buffer->Release();
  }

 private:
  enum Place { kOutput, kCells };

  LstmArgs Args(const LayerContext& context, ConstDeviceView input) const {
    const bool training = context.pass == Pass::kTraining;
    LstmArgs args{shape_,         context.pass, context.batch,
                  packed_.view(), input,        (training ? reserve_ : context.scratch).view()};
    if (training && dropout_.drops_cells()) {
      args.dropout = dropout_.rnn_drop ? CellDropout::kState : CellDropout::kUpdate;
      args.mask = mask_.view();
    }
    return args;
  }

  // A mask depends on the utterance's seed, the layer, the frame and the unit, and nothing else.
  void Drop(const LayerContext& context, Place place, DeviceView values) {
    const float probability = place == kOutput ? dropout_.forward : dropout_.recurrent;
    if (probability == 0) return;
    const bool each_step = place == kOutput ? dropout_.forward_step : dropout_.recurrent_step;
    const BatchLayout& batch = context.batch;
    std::vector<uint32_t> row_seeds(batch.rows());
    for (int utterance = 0; utterance < batch.size(); ++utterance) {
      const uint64_t layer_seed = DeriveSeed(context.seeds[utterance], index_);
      if (dropout_.twiddle && layer_seed % 2 != place) continue;
      const uint64_t seed = DeriveSeed(layer_seed, place);
      for (int step = 0; step < batch.length(utterance); ++step) {
        row_seeds[batch.row(utterance, step)] =
            static_cast<uint32_t>(DeriveSeed(seed, each_step ? step : 0)) | 1;
      }
    }
    backend_.Dropout({row_seeds, probability, values});
  }

  Backend& backend_;
  LstmShape shape_;
  DropoutSpec dropout_;
  int index_;
  ConstDeviceView parameters_;
  std::optional<Pass> packed_for_;
  DeviceBuffer packed_;
  DeviceBuffer reserve_;
  DeviceBuffer mask_;
};

// See ChunkWindows.
class StreamingLstmLayer final : public Layer {
 public:
  StreamingLstmLayer(Backend& backend, const LayerSpec& spec, int index, ConstDeviceView parameters)
      : backend_(backend),
        shape_(spec.lstm_shape()),
        forward_(backend, OneWay(spec), index, Half(parameters, 0)),
        backward_(backend, OneWay(spec), index, Half(parameters, 1)),
        input_(backend),
        output_(backend),
        input_grad_(backend) {}

  void Forward(const LayerContext& context, ConstDeviceView input, DeviceView output) override {
    const ChunkWindows& chunks = *context.chunks;
    const int rows = chunks.frames.rows();
    backend_.GatherRows({chunks.window_rows, input, input_.Resize(rows, shape_.inputs)});
    forward_.Forward(OnFrames(context), input_.view(), output_.Resize(rows, shape_.cells));
    backend_.GatherRows({chunks.frame_rows, output_.view(), Half(output, 0)});
    window_seeds_.clear();
    for (const auto& [utterance, first] : chunks.origins) {
      if (!context.seeds.empty())
        window_seeds_.push_back(DeriveSeed(context.seeds[utterance], ~first));
    }
    backward_.Forward(OnWindows(context), input, Half(output, 1));
  }

  DeviceView Backward(const LayerContext& context, const Flow& flow) override {
    const ChunkWindows& chunks = *context.chunks;
    backward_.Backward(
        OnWindows(context),
        {flow.input, {}, Half(flow.output_grad, 1), flow.input_grad, Half(flow.parameter_grad, 1)});
    backend_.GatherRows({chunks.window_rows, Half(flow.output_grad, 0), output_.view()});
    const DeviceView input_grad = flow.input_grad.empty()
                                      ? DeviceView()
                                      : input_grad_.Resize(chunks.frames.rows(), shape_.inputs);
    forward_.Backward(
        OnFrames(context),
        {input_.view(), {}, output_.view(), input_grad, Half(flow.parameter_grad, 0)});
    if (!input_grad.empty())
      backend_.GatherRows({chunks.frame_rows, input_grad, flow.input_grad, true});
    return flow.input_grad;
  }

  void ParametersChanged() override {
    forward_.ParametersChanged();
    backward_.ParametersChanged();
  }

  // The frames take no more than the windows do.
  Footprint BatchBytes(Pass pass, const BatchLayout& windows) const override {
    Footprint bytes = backward_.BatchBytes(pass, windows);
    bytes.own = 2 * bytes.own + sizeof(float) * windows.rows() * (2 * shape_.inputs + shape_.cells);
    return bytes;
  }

  void ReleaseBatchMemory() override {
    forward_.ReleaseBatchMemory();
    backward_.ReleaseBatchMemory();
    for (DeviceBuffer* buffer : {&input_, &output_, &input_grad_}) buffer->Release();
  }

 private:
  static LayerSpec OneWay(LayerSpec spec) {
    spec.type = LayerType::kLstm;
    spec.output_dim /= 2;
    return spec;
  }

  template <typename View>
  static View Half(View both, int direction) {
    return both.Cols(direction * (both.cols() / 2), both.cols() / 2);
  }

  static LayerContext OnFrames(const LayerContext& context) {
    return {context.pass, context.chunks->frames, context.seeds, context.scratch};
  }
  LayerContext OnWindows(const LayerContext& context) const {
    return {context.pass, context.batch, window_seeds_, context.scratch};
  }

  Backend& backend_;
  LstmShape shape_;
  LstmLayer forward_;
  LstmLayer backward_;
  std::vector<uint64_t> window_seeds_;
  // The forward direction's. Going backward, the output's gradient takes its place.
  DeviceBuffer input_;
  DeviceBuffer output_;
  DeviceBuffer input_grad_;
};

}  // namespace

std::unique_ptr<Layer> MakeLayer(Backend& backend, const LayerSpec& spec, int index,
                                 ConstDeviceView parameters) {
  if (spec.chunking.streams())
    return std::make_unique<StreamingLstmLayer>(backend, spec, index, parameters);
  if (spec.is_lstm()) return std::make_unique<LstmLayer>(backend, spec, index, parameters);
  if (spec.type == LayerType::kAffine)
    return std::make_unique<AffineLayer>(backend, spec, parameters);
  return std::make_unique<ActivationLayer>(backend, spec.activation());
}

}  // namespace hearken
