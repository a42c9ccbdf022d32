#include "train/checkpoint.h"

#include <bit>

#include "base/strings.h"
#include "io/encoding.h"
#include "io/matrix-io.h"
#include "net/model-file.h"

namespace hearken {
namespace {

constexpr int kVersion = 1;
constexpr std::string_view kOpen = "<HearkenCheckpoint>";
constexpr std::string_view kClose = "</HearkenCheckpoint>";

// The 8-byte numbers, in the order of the file.
template <typename State, typename Visit>
void VisitNumbers(State& checkpoint, Visit visit) {
  visit(checkpoint.data_fingerprint);
  visit(checkpoint.step);
  visit(checkpoint.updates);
  for (auto* stats : {&checkpoint.epoch, &checkpoint.best_validation}) {
    for (auto* count :
         {&stats->utterances, &stats->skipped, &stats->frames, &stats->labels, &stats->errors}) {
      visit(*count);
    }
    visit(stats->loss);
  }
}

Checkpoint ReadBody(Input& input) {
  Checkpoint checkpoint;
  for (int lines = ReadInt(input, true); lines > 0; --lines) {
    checkpoint.settings += ReadToken(input, true) + '\n';
  }
  VisitNumbers(checkpoint, [&](auto& number) { input.Read(&number, sizeof(number)); });
  checkpoint.best_epoch = ReadInt(input, true);
  checkpoint.model = Codec<Model>::Read(input);
  for (std::vector<float>* values : {&checkpoint.optimizer.velocity, &checkpoint.optimizer.squares,
                                     &checkpoint.best_parameters}) {
    *values = ReadVector(input, true);
    if (!values->empty() && values->size() != checkpoint.model.parameters.size()) {
      throw Error("an array does not fit the model");
    }
  }
  ExpectToken(input, true, kClose);
  if (checkpoint.step < 0 || checkpoint.updates < 0 ||
      (checkpoint.best_epoch > 0) == checkpoint.best_parameters.empty()) {
    throw Error("its counters contradict each other");
  }
  return checkpoint;
}

}  // namespace

Checkpoint Checkpoint::Read(const std::string& path) {
  Input input = Input::FromPath(path);
  int version = 0;
  try {
    if (!ReadBinaryMark(input)) throw Error("it does not start as a checkpoint does");
    ExpectToken(input, true, kOpen);
    version = ReadInt(input, true);
    if (version <= kVersion) return ReadBody(input);
  } catch (const Error& error) {
    throw Error("{} is damaged ({}); remove it to train from the start", path, error.what());
  }
  throw Error("{} has format version {}, which needs a newer Hearken", path, version);
}

void Checkpoint::Write(const std::string& path) const {
  static_assert(std::endian::native == std::endian::little);
  Output output = Output::ToPath(path);
  output.SyncOnClose();
  WriteBinaryMark(output, true);
  WriteToken(output, kOpen);
  WriteInt(output, true, kVersion);
  const std::vector<std::string_view> lines = SplitWords(settings);
  WriteInt(output, true, static_cast<int32_t>(lines.size()));
  for (const std::string_view line : lines) WriteToken(output, line);
  VisitNumbers(*this, [&](const auto& number) { output.Write(&number, sizeof(number)); });
  WriteInt(output, true, best_epoch);
  Codec<Model>::Write(output, true, model);
  WriteVector(output, true, optimizer.velocity);
  WriteVector(output, true, optimizer.squares);
  WriteVector(output, true, best_parameters);
  WriteToken(output, kClose);
  output.Close();
}

void Checkpoint::CheckResumable(const std::string& run_settings, uint64_t run_fingerprint) const {
  // A setting that the checkpoint lacks came with a later version, and is not held against it.
  for (const std::string_view stored : SplitWords(settings)) {
    for (const std::string_view given : SplitWords(run_settings)) {
      if (given != stored && given.starts_with(stored.substr(0, stored.find('=') + 1))) {
        throw Error(
            "it was made with {} but this run has {}; give the same options, or remove it "
            "to train from the start",
            stored, given);
      }
    }
  }
  if (data_fingerprint != run_fingerprint) {
    throw Error(
        "it was made from other utterances, labels, features or --init-model; remove it to "
        "train from the start");
  }
}

}  // namespace hearken
