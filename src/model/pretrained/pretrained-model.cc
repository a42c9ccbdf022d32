#include "model/pretrained/pretrained-model.h"

#include "base/strings.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/versioned-config.h"
#include "model/pretrained/fast-conformer.h"
#include "model/pretrained/wav2vec2.h"

namespace hearken {
namespace {

// That of the model directory, which covers the layout of encoder.safetensors.
constexpr int kFormatVersion = 2;

std::string WeightsPath(const std::string& directory) { return directory + "/encoder.safetensors"; }

// It says which other settings model.conf has. Empty for one of Eesen's networks.
std::string FindArchitecture(const std::string& directory) {
  constexpr std::string_view kSetting = "--architecture=";
  const std::string path = directory + "/model.conf";
  if (!IsRegularFile(PendingPath(path))) return "";
  for (LineReader reader(Input::FromPath(path)); reader.Next();) {
    const std::string_view line = Trim(reader.line());
    if (line.starts_with(kSetting)) return std::string(line.substr(kSetting.size()));
  }
  return "";
}

Options ListSettings(PretrainedModel& model, std::string& convolutions) {
  Options options = ListEncoderSettings(model.config, convolutions);
  options.Add("precision", &model.precision, "");
  return options;
}

std::vector<ArraySpec> ListArrays(const EncoderConfig& config, std::optional<int> layer) {
  return config.architecture == Architecture::kWav2Vec2 ? Wav2Vec2::ListArrays(config, layer)
                                                        : FastConformer::ListArrays(config, layer);
}

}  // namespace

bool PretrainedModel::IsIn(const std::string& directory) {
  return !FindArchitecture(directory).empty();
}

bool PretrainedModel::HasWeights(const std::string& directory) {
  return FileExists(WeightsPath(directory));
}

PretrainedModel PretrainedModel::ReadConfig(const std::string& directory) {
  const std::string path = directory + "/model.conf";
  PretrainedModel model;
  if (FindArchitecture(directory) == EnumName(Architecture::kWav2Vec2))
    model.config.architecture = Architecture::kWav2Vec2;
  std::string convolutions;
  ReadVersionedConfig(path, kFormatVersion, ListSettings(model, convolutions));
  WithContext(path, [&] {
    model.config.wav2vec2.convolutions = ParseConvolutions(convolutions);
    model.config.Check();
    if (NeedsGpu(model.precision)) throw Error("--precision must be fp32, int16 or int8");
  });
  return model;
}

void PretrainedModel::OpenWeights(const std::string& directory) {
  weights = {nullptr, std::make_shared<SafetensorsFile>(WeightsPath(directory))};
}

void PretrainedModel::WriteConfig(const std::string& directory) const {
  PretrainedModel copy = *this;
  std::string convolutions = FormatConvolutions(config.wav2vec2.convolutions);
  WriteVersionedConfig(directory + "/model.conf", kFormatVersion, ListSettings(copy, convolutions));
}

void PretrainedModel::WriteWeights(const std::string& directory, int threads) const {
  Output output = Output::ToPath(WeightsPath(directory));
  WriteArrays(ListArrays(config, {}), weights, precision == Precision::kInt8, threads, output);
  output.SyncOnClose();
  output.Close();
}

AcousticModel PretrainedModel::Load(Backend& backend, std::optional<int> layer) const {
  if (layer && (*layer < 0 || *layer > config.layers))
    throw UsageError("--layer must be from 0 to {} for this model, not {}", config.layers, *layer);
  PackedArrays arrays(backend, ListArrays(config, layer), weights);
  if (config.architecture == Architecture::kWav2Vec2) {
    return {std::make_unique<WaveformFrontend>(config.sample_rate, Wav2Vec2::SamplesFor(config, 1),
                                               config.wav2vec2.normalizes_audio),
            std::make_unique<Wav2Vec2>(config, layer, std::move(arrays))};
  }
  LogMelOptions features = config.conformer.features;
  features.sample_rate = config.sample_rate;
  return {std::make_unique<LogMelFrontend>(features),
          std::make_unique<FastConformer>(config, layer, std::move(arrays))};
}

}  // namespace hearken
