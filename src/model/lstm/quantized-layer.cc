#include "model/lstm/quantized-layer.h"

#include "matrix/cpu/cpu-backend.h"
#include "model/lstm/inference-nnet.h"

namespace hearken {
namespace {

class QuantizedLayer final : public Layer {
 public:
  QuantizedLayer(CpuBackend& backend, bool is_lstm, const int8::LayerWeights& weights)
      : workers_(backend.workers()), packed_(backend) {
    packed_.Resize(1, (is_lstm ? int8::PackedLstmSize : int8::PackedAffineSize)(weights));
    op_ = (is_lstm ? int8::MakeLstm : int8::MakeAffine)(weights, packed_.view().data());
  }

  void Forward(const LayerContext& context, ConstDeviceView input, DeviceView output) override {
    HEARKEN_CHECK(context.pass == Pass::kInference);
    op_->Run(workers_, context.batch, cpu::OnHost(input), cpu::OnHost(output),
             context.scratch.Resize(1, op_->SharedScratchSize(context.batch)).data());
  }

  DeviceView Backward(const LayerContext&, const Flow&) override {
    FailCheck("a quantised layer is never trained", __FILE__, __LINE__);
  }

  Footprint BatchBytes(Pass, const BatchLayout& batch) const override {
    return {0, sizeof(float) * op_->SharedScratchSize(batch),
            sizeof(float) * op_->WorkerScratchSize(batch) * workers_.size()};
  }

 private:
  cpu::Workers& workers_;
  DeviceBuffer packed_;
  std::unique_ptr<int8::Op> op_;
};

}  // namespace

std::unique_ptr<Layer> MakeQuantizedLayer(Backend& backend, const Nnet& model, int index) {
  auto* cpu = dynamic_cast<CpuBackend*>(&backend);
  if (cpu == nullptr) throw Error("a quantised model runs only on the CPU; give --use-gpu=no");
  return std::make_unique<QuantizedLayer>(*cpu, model.layers[index].is_lstm(),
                                          model.quantized->layers[index]);
}

}  // namespace hearken
