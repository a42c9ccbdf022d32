#include "train/checkpoint.h"

#include <algorithm>
#include <bit>
#include <span>

#include "base/input-record.h"
#include "base/strings.h"
#include "model/lstm/nnet-file.h"
#include "table/encoding.h"
#include "table/matrix-io.h"

namespace hearken {
namespace {

constexpr int kVersion = 3;
constexpr std::string_view kOpen = "<HearkenCheckpoint>";
constexpr std::string_view kClose = "</HearkenCheckpoint>";

// The 8-byte numbers, in the order of the file.
template <typename State, typename Visit>
void VisitNumbers(State& state, int version, Visit visit) {
  visit(state.step);
  visit(state.updates);
  for (auto* stats : {&state.epoch, &state.best_validation}) {
    for (auto* count :
         {&stats->utterances, &stats->skipped, &stats->frames, &stats->labels, &stats->errors}) {
      visit(*count);
    }
    visit(stats->loss);
  }
  if (version == 1) return;
  visit(state.losses.batches);
  visit(state.losses.bad_in_a_row);
  visit(state.losses.mean);
  visit(state.losses.lowest_mean);
}

// The last good state leaves out its best parameters if they are those of the `current` one.
bool SharesBest(const TrainingState& state, const TrainingState* current) {
  return current != nullptr && current->best_epoch == state.best_epoch;
}

void ReadState(Input& input, int version, TrainingState& state, const TrainingState* current) {
  VisitNumbers(state, version, [&](auto& number) { input.Read(&number, sizeof(number)); });
  state.best_epoch = ReadInt(input, true);
  state.model = Codec<Nnet>::Read(input);
  const size_t size = (current != nullptr ? *current : state).model.parameters.size();
  for (std::vector<float>* values :
       {&state.optimizer.velocity, &state.optimizer.squares, &state.best_parameters}) {
    *values = ReadVector(input, true);
    if (!values->empty() && values->size() != size) throw Error("an array does not fit the model");
  }
  if (state.model.parameters.size() != size) throw Error("its two models differ in size");
  if (SharesBest(state, current)) state.best_parameters = current->best_parameters;
  if (std::min({state.step, state.updates, state.losses.batches}) < 0 ||
      (state.best_epoch > 0) == state.best_parameters.empty() ||
      (current != nullptr && state.step > current->step)) {
    throw Error("its counters contradict each other");
  }
}

void WriteState(Output& output, const TrainingState& state, const TrainingState* current) {
  VisitNumbers(state, kVersion, [&](const auto& number) { output.Write(&number, sizeof(number)); });
  WriteInt(output, true, state.best_epoch);
  Codec<Nnet>::Write(output, true, state.model);
  WriteVector(output, true, state.optimizer.velocity);
  WriteVector(output, true, state.optimizer.squares);
  WriteVector(output, true,
              SharesBest(state, current) ? std::span<const float>() : state.best_parameters);
}

Checkpoint ReadBody(Input& input, int version) {
  Checkpoint checkpoint;
  for (int lines = ReadInt(input, true); lines > 0; --lines) {
    checkpoint.settings += ReadToken(input, true) + '\n';
  }
  input.Read(&checkpoint.data_fingerprint, sizeof(checkpoint.data_fingerprint));
  if (version > 2 && ReadBool(input, true))
    input.Read(&checkpoint.feature_fingerprint.emplace(), sizeof(uint64_t));
  ReadState(input, version, checkpoint, nullptr);
  if (version > 1) {
    checkpoint.rollbacks = ReadSize(input);
    if (ReadBool(input, true)) {
      ReadState(input, version, checkpoint.last_good.emplace(TrainingState()), &checkpoint);
    }
  }
  ExpectToken(input, true, kClose);
  return checkpoint;
}

}  // namespace

Checkpoint Checkpoint::Read(const std::string& path) {
  Input input = Input::FromPath(path);
  AllowRewrite(path);
  int version = 0;
  try {
    if (!ReadBinaryMark(input)) throw Error("it does not start as a checkpoint does");
    ExpectToken(input, true, kOpen);
    version = ReadInt(input, true);
    if (version < 1) throw Error("its version is {}", version);
    if (version <= kVersion) return ReadBody(input, version);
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
  output.Write(&data_fingerprint, sizeof(data_fingerprint));
  WriteBool(output, true, feature_fingerprint.has_value());
  if (feature_fingerprint) output.Write(&*feature_fingerprint, sizeof(uint64_t));
  WriteState(output, *this, nullptr);
  WriteInt(output, true, rollbacks);
  WriteBool(output, true, last_good.has_value());
  if (last_good) WriteState(output, *last_good, this);
  WriteToken(output, kClose);
  output.Close();
}

void Checkpoint::CheckResumable(const Checkpoint& fresh) const {
  // The data comes first, since settings that nobody typed may follow from its size.
  if (data_fingerprint != fresh.data_fingerprint) {
    throw OtherDataError(
        "it was made from other utterances, labels, features or --init-model; remove it to train "
        "from the start");
  }
  // A setting that the checkpoint lacks came with a later version, and is not held against it.
  for (const std::string_view stored : SplitWords(settings)) {
    for (const std::string_view given : SplitWords(fresh.settings)) {
      if (given != stored && given.starts_with(stored.substr(0, stored.find('=') + 1))) {
        throw Error(
            "it was made with {} but this run has {}; give the same options, or remove it "
            "to train from the start",
            stored, given);
      }
    }
  }
  if (feature_fingerprint && feature_fingerprint != fresh.feature_fingerprint) {
    throw OtherDataError(
        "it was made from other features: some utterances have changed; remove it to train from "
        "the start");
  }
}

}  // namespace hearken
