#include "model/pretrained/pretrained-model.h"

#include "base/checksum.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/scratch.h"
#include "io/versioned-config.h"
#include "model/pretrained/fast-conformer.h"
#include "model/pretrained/wav2vec2.h"

namespace hearken {
namespace {

// That of the model directory, which covers the layout of encoder.safetensors.
constexpr int kFormatVersion = 2;

// It says which other settings model.conf has. Empty for one of Eesen's networks.
std::string FindArchitecture(const std::string& path) {
  constexpr std::string_view kSetting = "--architecture=";
  if (!IsRegularFile(PendingPath(path))) return "";
  for (LineReader reader(Input::FromPath(path)); reader.Next();) {
    const std::string_view line = Trim(reader.line());
    if (line.starts_with(kSetting)) return std::string(line.substr(kSetting.size()));
  }
  return "";
}

Options ListSettings(PretrainedModel& model, std::string& convolutions, Options options) {
  RegisterEncoderSettings(model.config, convolutions, options);
  options.Add("precision", &model.precision, "");
  return options;
}

std::vector<ArraySpec> ListArrays(const EncoderConfig& config, std::optional<int> layer) {
  return config.architecture == Architecture::kWav2Vec2 ? Wav2Vec2::ListArrays(config, layer)
                                                        : FastConformer::ListArrays(config, layer);
}

}  // namespace

bool PretrainedModel::IsIn(const std::string& directory) {
  return !FindArchitecture(directory + "/model.conf").empty();
}

std::string PretrainedModel::WeightsPath(const std::string& directory) {
  return directory + "/encoder.safetensors";
}

PretrainedModel PretrainedModel::ReadConfig(const std::string& directory) {
  return ReadConfigFile(directory + "/model.conf", {});
}

PretrainedModel PretrainedModel::ReadConfigFile(const std::string& path, const Options& more) {
  PretrainedModel model;
  if (FindArchitecture(path) == EnumName(Architecture::kWav2Vec2))
    model.config.architecture = Architecture::kWav2Vec2;
  std::string convolutions;
  ReadVersionedConfig(path, kFormatVersion, ListSettings(model, convolutions, more));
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
  WriteConfigFile(directory + "/model.conf", {});
}

void PretrainedModel::WriteConfigFile(const std::string& path, const Options& more) const {
  PretrainedModel copy = *this;
  std::string convolutions = FormatConvolutions(config.wav2vec2.convolutions);
  WriteVersionedConfig(path, kFormatVersion, ListSettings(copy, convolutions, more));
}

void PretrainedModel::WriteWeights(const std::string& directory, int threads) const {
  Output output = Output::ToPath(WeightsPath(directory));
  WriteArrays(ListArrays(config, kept_blocks), weights, precision == Precision::kInt8, threads,
              output);
  output.SyncOnClose();
  output.Close();
}

uint32_t PretrainedModel::Fingerprint() const {
  uint32_t sum = 0;
  for (const ArraySpec& spec : ListArrays(config, blocks())) {
    if (spec.kind == ArraySpec::Kind::kPlain)
      sum = Crc32(AsBytes(weights.Read(spec).values()), sum);
  }
  return sum;
}

AcousticModel PretrainedModel::Load(Backend& backend, const std::vector<int>& layers) const {
  std::optional<int> last;
  for (const int layer : layers) {
    if (layer < 0 || layer > blocks())
      throw UsageError("--layer must be from 0 to {} for this model, not {}", blocks(), layer);
    HEARKEN_CHECK(std::exchange(last, layer) < layer);
  }
  PackedArrays arrays(backend, ListArrays(config, last), weights);
  if (config.architecture == Architecture::kWav2Vec2) {
    return {std::make_unique<WaveformFrontend>(config.sample_rate, Wav2Vec2::SamplesFor(config, 1),
                                               config.wav2vec2.normalizes_audio),
            std::make_unique<Wav2Vec2>(config, layers, std::move(arrays))};
  }
  LogMelOptions features = config.conformer.features;
  features.sample_rate = config.sample_rate;
  return {std::make_unique<LogMelFrontend>(features),
          std::make_unique<FastConformer>(config, layers, std::move(arrays))};
}

}  // namespace hearken
