#include "model/lstm/frozen-encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/checksum.h"
#include "base/strings.h"
#include "feat/transform/frames.h"
#include "io/files.h"
#include "io/input.h"
#include "io/scratch.h"
#include "model/lstm/lstm-encoder.h"
#include "table/codec.h"

namespace hearken {
namespace {

std::string ConfigPath(const std::string& directory) { return directory + "/encoder.conf"; }
std::string MixPath(const std::string& directory) { return directory + "/layers.mat"; }
std::string CardPath(const std::string& directory) { return directory + "/model-card.md"; }

std::string Checksum(const LayerMix& mix) {
  return fmt::format("{:08x}", Crc32(AsBytes(mix.weights.values())));
}

Options ListSettings(std::string& layers, int& repeat, std::string& checksum) {
  Options options;
  options.Add("feature-layers", &layers, "");
  options.Add("repeat", &repeat, "");
  options.Add("crc-weights", &checksum, "");
  return options;
}

// The encoder's rows of input, for each row of its output.
int Subsampling(const EncoderConfig& config) {
  return config.architecture == Architecture::kFastConformer ? config.conformer.subsampling
                                                             : config.frame_step();
}

class StackedEncoder final : public Encoder {
 public:
  StackedEncoder(std::unique_ptr<const Encoder> frozen, LayerMix mix, int repeat,
                 NetInputRecipe input, Backend& backend, const InferenceNnet& network)
      : frozen_(std::move(frozen)),
        mix_(std::move(mix)),
        repeat_(repeat),
        input_(std::move(input)),
        head_(backend, network) {}

  int input_dim() const override { return frozen_->input_dim(); }
  int output_dim() const override { return head_.output_dim(); }
  int subsampling() const override {
    return frozen_->subsampling() / repeat_ * input_.options.subsample;
  }
  int OutputFrames(int input_frames) const override {
    const int step = input_.options.subsample;
    return (frozen_->OutputFrames(input_frames) * repeat_ + step - 1) / step;
  }
  int batch_frames() const override {
    return frozen_->batch_frames() * repeat_ / input_.options.subsample;
  }
  bool is_batch_invariant() const override { return true; }

  // On a CPU the head takes one input at a time, in the buffers that the far larger encoder has
  // left.
  size_t BatchBytes(Sequences inputs, const Backend& backend) const override {
    const size_t bytes = frozen_->BatchBytes(inputs, backend);
    if (!backend.is_gpu()) return bytes;
    std::vector<ConstMatrixView> shapes;
    shapes.reserve(inputs.size());
    for (const ConstMatrixView input : inputs)
      shapes.emplace_back(nullptr, OutputFrames(input.rows()), head_.input_dim());
    return bytes + head_.BatchBytes(shapes, backend);
  }

  std::vector<Matrix> Forward(Sequences inputs, Workspace& workspace) const override {
    std::vector<Matrix> results = frozen_->Forward(inputs, workspace);
    for (Matrix& rows : results) {
      rows = mix_.Apply(rows);
      input_.Normalize({}, rows);
      rows = MakeNetInput(SubsampleFrames(rows, -repeat_, 0), input_.options);
      if (!workspace.backend().is_gpu())
        rows = std::move(head_.Forward(std::array{std::as_const(rows).View()}, workspace)[0]);
    }
    if (!workspace.backend().is_gpu()) return results;
    return head_.Forward(std::vector<ConstMatrixView>(results.begin(), results.end()), workspace);
  }

 private:
  std::unique_ptr<const Encoder> frozen_;
  LayerMix mix_;
  int repeat_;
  NetInputRecipe input_;
  LstmEncoder head_;
};

}  // namespace

int FrozenEncoder::RepeatFor(double frame_shift) const {
  int times = std::max(1, static_cast<int>(source.config.frame_shift() / frame_shift + 1e-6));
  while (Subsampling(source.config) % times != 0) --times;
  return times;
}

bool FrozenEncoder::IsIn(const std::string& directory) { return FileExists(ConfigPath(directory)); }

FrozenEncoder FrozenEncoder::Read(const std::string& directory) {
  const std::string path = ConfigPath(directory);
  FrozenEncoder encoder;
  std::string layers;
  std::string checksum;
  encoder.source =
      PretrainedModel::ReadConfigFile(path, ListSettings(layers, encoder.repeat, checksum));
  int last = -1;
  for (const std::string_view field : Split(layers, ',')) {
    const int layer = ParseNumber<int>(field).value_or(-1);
    if (layer <= last || layer > encoder.source.config.layers)
      throw Error("{}: --feature-layers must rise, from 0 to --layers", path);
    encoder.mix.layers.push_back(last = layer);
  }
  if (last < 0 || encoder.repeat < 1 || Subsampling(encoder.source.config) % encoder.repeat != 0)
    throw Error("{} needs --feature-layers, and a --repeat that divides the subsampling", path);
  Input weights = Input::FromPath(MixPath(directory));
  encoder.mix.weights = WithContext(weights.name(), [&] { return Codec<Matrix>::Read(weights); });
  if (encoder.mix.weights.rows() != std::ssize(encoder.mix.layers) ||
      encoder.mix.weights.cols() != encoder.feature_dim() ||
      !AllFinite(encoder.mix.weights.values()) || Checksum(encoder.mix) != checksum)
    throw Error("{} does not fit {}; copy the whole directory again", MixPath(directory), path);
  encoder.source.kept_blocks = last;
  encoder.source.OpenWeights(directory);
  encoder.ReadCard(directory);
  return encoder;
}

void FrozenEncoder::ReadCard(const std::string& directory) {
  if (IsRegularFile(CardPath(directory)))
    model_card = Input::FromPath(CardPath(directory)).ReadAll();
}

void FrozenEncoder::Write(const std::string& directory) const {
  PretrainedModel kept = source;
  kept.kept_blocks = mix.layers.back();
  kept.WriteWeights(directory, 0);
  std::string list = fmt::format("{}", fmt::join(mix.layers, ","));
  int times = repeat;
  std::string checksum = Checksum(mix);
  kept.WriteConfigFile(ConfigPath(directory), ListSettings(list, times, checksum));
  Output weights = Output::ToPath(MixPath(directory));
  Codec<Matrix>::Write(weights, true, mix.weights);
  weights.Close();
  model_card.empty() ? RemoveFile(CardPath(directory)) : WriteFile(CardPath(directory), model_card);
}

void FrozenEncoder::Remove(const std::string& directory) {
  if (!IsIn(directory)) return;
  for (const std::string& path : {ConfigPath(directory), MixPath(directory), CardPath(directory),
                                  PretrainedModel::WeightsPath(directory)})
    RemoveFile(path);
}

AcousticModel FrozenEncoder::Load(Backend& backend, const NetInputRecipe& input,
                                  const InferenceNnet& network) const {
  AcousticModel model = source.Load(backend, mix.layers);
  model.encoder = std::make_unique<StackedEncoder>(std::move(model.encoder), mix, repeat, input,
                                                   backend, network);
  return model;
}

}  // namespace hearken
