#include "train/eesen/job-averager.h"

#include "base/log.h"
#include "model/lstm/nnet-edit.h"
#include "table/encoding.h"
#include "table/matrix-io.h"

namespace hearken {

// What a job tells the leader in a round, and what the leader answers for all.
struct JobAverager::Report {
  bool finished = true;
  EpochStats stats = {};
  std::vector<float> weights = {};  // Empty if nothing has changed.

  std::string Encode() const {
    std::string bytes;
    Output output = Output::ToBytes(bytes);
    WriteBool(output, true, finished);
    const int64_t counts[] = {stats.utterances, stats.labels, stats.errors};
    output.Write(counts, sizeof counts);
    WriteVector(output, true, weights);
    output.Close();
    return bytes;
  }

  static Report Decode(std::string bytes, size_t parameters) {
    Input input = Input::FromBytes(std::move(bytes), "its message");
    Report report{ReadBool(input, true)};
    const std::vector<int64_t> counts = ReadArray<int64_t>(input, 3);
    report.stats = {.utterances = counts[0], .labels = counts[1], .errors = counts[2]};
    report.weights = ReadVector(input, true);
    if (!report.weights.empty() && report.weights.size() != parameters) {
      throw Error("its model has {} parameters but this job's has {}; give all the same model",
                  report.weights.size(), parameters);
    }
    return report;
  }
};

void JobAverager::AfterBatch(const EpochStats& own) {
  jobs_.CheckPeers();
  if (pass_ == Pass::kTraining && own.utterances / period_ > averaged_at_ / period_) {
    Round(own, false);
  }
}

EpochStats JobAverager::Finish(const EpochStats& own) {
  while (true) {
    const Report all = Round(own, true);
    if (all.finished) return all.stats;
  }
}

JobAverager::Report JobAverager::Round(const EpochStats& own, bool finished) {
  const size_t parameters = network_.parameters().size();
  Report mine{finished, own};
  if (std::exchange(averaged_at_, own.utterances) < own.utterances && pass_ == Pass::kTraining) {
    mine.weights = network_.ToModel().parameters;
  }
  Report all;
  WeightSum sum;
  jobs_.Gather(mine.Encode(), [&](int job_id, std::string_view message) {
    const Report report = WithContext(fmt::format("job {}", job_id), [&] {
      return Report::Decode(std::string(message), parameters);
    });
    all.finished &= report.finished;
    all.stats += report.stats;
    if (!report.weights.empty()) sum.Add(report.weights);
  });
  if (sum.count() > 0) {
    all.weights = sum.Mean();
    LogVerbose(1, "averaged the weights of {} of the jobs, after {} utterances in all", sum.count(),
               all.stats.utterances);
  }
  std::string answer = jobs_.Broadcast(all.Encode());
  all = WithContext("job 1", [&] { return Report::Decode(std::move(answer), parameters); });
  if (!all.weights.empty()) {
    network_.backend().Upload({all.weights.data(), 1, static_cast<int>(parameters)},
                              network_.MutableParameters());
  }
  return all;
}

}  // namespace hearken
