// Times our GEMM kernel alternately with OpenBLAS at one shape, for bench.py.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/random.h"
#include "base/stopwatch.h"
#include "base/tool.h"
#include "matrix/cpu/gemm-engines.h"
#include "matrix/cpu/mixed-gemm.h"
#include "matrix/cpu/openblas.h"

namespace hearken {
namespace {

enum class Task { kInfer, kTrain, kStep };
constexpr std::string_view EnumNames(Task) { return "infer train step"; }

struct Shape {
  Task task = Task::kInfer;
  int rows = 5760;
  int inputs = 640;
  int outputs = 1280;
};

// A layer's products on one engine. Inference packs the weights once; training packs them for each
// batch, and adds both gradients.
class Layer {
 public:
  Layer(const cpu::Gemm& gemm, const Shape& shape)
      : gemm_(gemm),
        shape_(shape),
        weights_(Fill(shape.outputs, shape.inputs)),
        weight_grad_(Fill(shape.outputs, shape.inputs)),
        bias_(Fill(1, shape.outputs)),
        input_(Fill(shape.rows, shape.inputs)),
        input_grad_(Fill(shape.rows, shape.inputs)),
        output_(Fill(shape.rows, shape.outputs)),
        forward_(Allocate(gemm.PanelsSize(shape.inputs, shape.outputs))),
        backward_(Allocate(gemm.PanelsSize(shape.outputs, shape.inputs))),
        step_rows_(Allocate(gemm.StepRowsSize(shape.rows, shape.inputs))),
        panels_(gemm.PackTransposeOf(weights_, forward_)) {}

  ConstMatrixView output() const { return output_; }

  void Run() {
    if (shape_.task == Task::kStep) {
      const cpu::Gemm::StepRows rows{step_rows_, shape_.rows, shape_.inputs};
      for (int row = 0; row < shape_.rows; ++row) gemm_.PackStepRow(&input_(row, 0), row, rows);
      return gemm_.MultiplyStep(rows, panels_, false, backwards_ = !backwards_, output_);
    }
    if (shape_.task == Task::kTrain) gemm_.PackTransposeOf(weights_, forward_);
    gemm_.Run(std::array{cpu::Product{input_, panels_, bias_, output_}}, {});
    if (shape_.task == Task::kInfer) return;
    gemm_.Run(std::array{cpu::Product{output_, gemm_.Pack(weights_, backward_), {}, input_grad_}},
              std::array{cpu::TransposedProduct{output_, {{input_, weight_grad_}}}});
  }

 private:
  float* Allocate(size_t count) { return memory_.emplace_back().Zeros(count); }

  MatrixView Fill(int rows, int cols) {
    const MatrixView matrix(Allocate(static_cast<size_t>(rows) * cols), rows, cols);
    Random random(memory_.size());
    std::generate_n(matrix.data(), matrix.size(), [&] { return random.Uniform(-1, 1); });
    return matrix;
  }

  const cpu::Gemm& gemm_;
  Shape shape_;
  std::vector<cpu::Scratch> memory_;
  MatrixView weights_, weight_grad_, bias_, input_, input_grad_, output_;
  float *forward_, *backward_, *step_rows_;
  cpu::Panels panels_;
  bool backwards_ = false;
};

double Time(Layer& layer, int runs) {
  const Stopwatch watch;
  for (int i = 0; i < runs; ++i) layer.Run();
  return watch.Elapsed() / runs;
}

void Compare(const Shape& shape, int rounds, int threads) {
  constexpr double kRoundSeconds = 0.03;
  cpu::Workers workers(threads);
  const cpu::TiledGemm tiled(Precision::kFp32, workers);
  const cpu::MixedGemm mixed(workers, [](int, int, int) { return true; });
  const cpu::BlasGemm blas(workers);
  const bool is_step = shape.task == Task::kStep;
  std::array layers{Layer(tiled, shape),
                    Layer(is_step ? static_cast<const cpu::Gemm&>(blas) : mixed, shape),
                    Layer(blas, shape)};
  for (Layer& layer : layers) {
    layer.Run();
    for (size_t i = 0; i < layer.output().size(); ++i) {
      HEARKEN_CHECK(std::abs(layer.output().data()[i] - layers[0].output().data()[i]) <
                    1e-6 * shape.inputs);
    }
  }
  const bool uses_blas =
      !is_step && threads == 1 && cpu::LayerUsesBlas(shape.rows, shape.inputs, shape.outputs);
  fmt::print("{}\n", uses_blas ? cpu::DescribeOpenBlas() : "our kernel");
  const int runs = 1 + static_cast<int>(kRoundSeconds / Time(layers[0], 1));
  for (int round = 0; round < rounds; ++round) {
    for (Layer& layer : layers)
      fmt::print("{}{}", Time(layer, runs), &layer == &layers.back() ? '\n' : ' ');
  }
}

}  // namespace

}  // namespace hearken

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Print the engine in use, then for each round the seconds of our kernel, of OpenBLAS\n"
        "on our packed weights, and of OpenBLAS on plain ones.",
        "gemm-shapes --task=train --rows=5760 --inputs=640 --outputs=1280");
    hearken::Shape shape;
    int rounds = 9;
    int threads = 1;
    cli.Add("task", &shape.task, "infer, train, or step for a recurrent step.");
    cli.Add("rows", &shape.rows, "Frames.");
    cli.Add("inputs", &shape.inputs, "The layer's inputs.");
    cli.Add("outputs", &shape.outputs, "Its outputs.");
    cli.Add("rounds", &rounds, "Times that each side is timed.");
    cli.Add("num-threads", &threads, "Threads.");
    cli.Parse();
    if (std::min({shape.rows, shape.inputs, shape.outputs, threads}) < 1)
      throw hearken::UsageError("sizes must be at least 1");
    hearken::Compare(shape, rounds, threads);
  });
}
