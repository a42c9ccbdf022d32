#include "recognizer/models/encoder-table.h"

#include <algorithm>

#include "audio/audio-table.h"
#include "audio/mono-stream.h"
#include "base/tally.h"
#include "io/files.h"
#include "io/limits.h"
#include "model/encoder-runner.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/stream/overlap-joiner.h"

namespace hearken {
namespace {

struct Encoded {
  Matrix rows;
  std::optional<int64_t> cut_short_at = {};
};

// Attention takes time with the square of its length, so a long recording goes in windows that
// overlap.
class RecordingEncoder {
 public:
  RecordingEncoder(const ModelDirectory& model, const EncoderTableOptions& options)
      : model_(model), options_(options), runner_(*model.acoustic().encoder, model.backend()) {}

  Encoded Encode(Input& input) {
    constexpr double kWindowSeconds = 30;
    const AcousticModel& acoustic = model_.acoustic();
    const auto window = static_cast<int64_t>(kWindowSeconds / acoustic.frame_shift());
    const int64_t advance = window * 4 / 5;
    AudioReader reader(input, {options_.raw.Format()});
    AudioSpan span;
    if (options_.channel >= 0) span.channel = options_.channel;
    MonoStream stream(reader, span, acoustic.sample_rate());
    OverlapJoiner joiner(options_.layer < 0);
    std::vector<float> samples;
    std::vector<float> values;
    bool continues = true;
    for (int64_t first = 0; continues; first += advance) {
      const size_t size = window * acoustic.frame_step();
      for (std::vector<float> block; samples.size() <= size && !(block = stream.Read()).empty();)
        samples.insert(samples.end(), block.begin(), block.end());
      continues = samples.size() > size;
      std::vector<ScoreChunk> chunks;
      joiner.Add({Run(std::span(samples).first(std::min(size, samples.size()))), first, continues},
                 chunks);
      for (const ScoreChunk& chunk : chunks)
        values.insert(values.end(), chunk.scores.values().begin(), chunk.scores.values().end());
      CheckMatrixSize(std::ssize(values) / acoustic.encoder->output_dim(),
                      acoustic.encoder->output_dim());
      if (continues)
        samples.erase(samples.begin(), samples.begin() + advance * acoustic.frame_step());
    }
    const int cols = acoustic.encoder->output_dim();
    const auto rows = static_cast<int>(values.size() / cols);
    Encoded encoded{{rows, cols, std::move(values)}};
    for (int row = 0; row < rows && options_.layer < 0; ++row) {
      float* const first = &encoded.rows(row, 0);
      std::rotate(first, first + 1, first + model_.tokens().blank() + 1);
    }
    if (stream.cut_short()) encoded.cut_short_at = reader.position();
    return encoded;
  }

 private:
  Matrix Run(std::span<const float> samples) {
    FrontendState state;
    const Matrix input = model_.acoustic().frontend->Compute(samples, state).rows;
    if (model_.acoustic().encoder->OutputFrames(input.rows()) == 0) return {};
    return std::move(runner_.Run(std::array{input.View()}, std::array{std::string("audio")})[0]);
  }

  const ModelDirectory& model_;
  const EncoderTableOptions& options_;
  EncoderRunner runner_;
};

}  // namespace

void EncoderTableOptions::Register(Options& options) {
  options.Add(
      "layer", &layer,
      "Write the encoder's hidden states after this many layers; -1 writes the log-posteriors.");
  options.Add("channel", &channel, "The channel to use, from 0; -1 mixes them all.");
  options.Add("language", &language, kAdapterOptionHelp);
  raw.Register(options);
  writer.Register(options);
  device.Register(options);
}

void WriteEncoderTable(const EncoderTableOptions& options, const std::string& model_name,
                       const std::string& audio_rspecifier, const std::string& wspecifier) {
  if (options.channel < -1) throw UsageError("--channel must be -1 or a channel from 0");
  options.raw.Format();
  options.writer.Check();
  options.device.Check();
  if (FileExists(model_name + "/final.nnet") && !PretrainedModel::IsIn(model_name))
    throw UsageError("{} has a BiLSTM, which net-output-extract runs; name a pretrained model",
                     model_name);
  const ModelDirectory model(model_name, options.device, {options.language},
                             options.layer == -1 ? std::nullopt : std::optional(options.layer));
  RecordingEncoder encoder(model, options);
  TableReader<Encoded> reader(audio_rspecifier,
                              std::bind_front(&RecordingEncoder::Encode, &encoder));
  FeatureWriter writer(wspecifier, options.writer);
  Tally tally;
  for (const auto& [key, encoded] : reader) {
    if (encoded.cut_short_at) WarnCutShort(key, *encoded.cut_short_at);
    if (encoded.rows.empty()) {
      tally.Skip(key, "it is too short for a frame");
      continue;
    }
    writer.Write(key, encoded.rows);
    tally.Done();
  }
  tally.Finish(writer);
}

}  // namespace hearken
