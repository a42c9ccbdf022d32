#include "train/run-files.h"

#include <vector>

#include "base/input-record.h"
#include "base/log.h"
#include "io/file-group.h"
#include "io/file-sink.h"
#include "io/files.h"
#include "model/lstm/nnet-file.h"

namespace hearken {

RunFiles::RunFiles(const TrainingSetup& setup, const Checkpoint& state, bool finished)
    : setup_(setup) {
  for (const char* name : {"checkpoint", "best.nnet", "final.nnet", "epochs.tsv", "label.counts",
                           "input.conf", "global.cmvn"}) {
    RemoveUnfinishedCopies(Path(name));
  }
  FileGroup group;
  // An older run's model would not match the files that are written now.
  if (!finished && FileExists(Path("final.nnet"))) SetModelAside();
  if (state.best_epoch == 0) RemoveFile(Path("best.nnet"));
  setup.recipe.Write(setup.paths.model_dir);
  WriteObject(Path("label.counts"), false, setup.train.LabelCounts(setup.tokens));
  group.Commit();
  if (state.step > 0) records_ = ReadEpochRecords(setup.paths.model_dir);
  AllowRewrite(Path("epochs.tsv"));
}

std::string RunFiles::Path(std::string_view name) const {
  return fmt::format("{}/{}", setup_.paths.model_dir, name);
}

void RunFiles::SetModelAside() const {
  const std::string kept = Path("previous/");
  MakeDirectories(kept);
  for (const char* name : {"label.counts", "input.conf", "global.cmvn", "final.nnet"}) {
    if (FileExists(Path(name))) {
      WriteFile(kept + name, ReadOwnFile(Path(name)));
    } else {
      RemoveFile(kept + name);
    }
  }
  RemoveFile(Path("final.nnet"));
  LogWarning("{} is from another run, so it goes to {}", Path("final.nnet"), kept);
}

void RunFiles::RewindTo(int epoch) {
  std::erase_if(records_, [&](const EpochRecord& record) { return record.epoch > epoch; });
  WriteEpochRecords(records_, setup_.paths.model_dir);
}

void RunFiles::AddEpoch(const EpochRecord& record) {
  records_.push_back(record);
  WriteEpochRecords(records_, setup_.paths.model_dir);
}

void RunFiles::Save(const Checkpoint& state, bool finished) const {
  state.Write(setup_.CheckpointPath());
  if (state.best_epoch > 0) WriteModel(state, finished);
  if (finished || state.best_epoch == 0) RemoveFile(Path("best.nnet"));
}

// With augmented audio a model improves until the rate has fallen, and a small validation
// set would pick an earlier one by chance.
EpochRecord RunFiles::KeptEpoch(const Checkpoint& state) const {
  const EpochRecord best{.epoch = state.best_epoch,
                         .valid_error = state.best_validation.TokenError()};
  const TrainerOptions& options = setup_.options;
  const bool keeps_last = (options.uses_audio() || options.has_augmented_copies) &&
                          options.decay_fraction > 0 && !records_.empty() &&
                          records_.back().epoch == options.epochs &&
                          records_.back().valid_error <= 1.25 * best.valid_error + 0.5;
  return keeps_last ? records_.back() : best;
}

void RunFiles::WriteModel(const Checkpoint& state, bool finished) const {
  const bool is_best = !finished || KeptEpoch(state).epoch == state.best_epoch;
  Output output = Output::ToPath(Path(finished ? "final.nnet" : "best.nnet"));
  output.SyncOnClose();
  Codec<Nnet>::Write(
      output, true,
      setup_.ForDecoding(
          {state.model.layers, is_best ? state.best_parameters : state.model.parameters, {}}));
  output.Close();
}

}  // namespace hearken
