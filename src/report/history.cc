#include "report/history.h"

#include <fmt/core.h>

#include <map>

#include "base/strings.h"
#include "io/files.h"
#include "io/input.h"

namespace hearken {
namespace {

// The number after the last `label`.
std::optional<double> NumberAfter(std::string_view text, std::string_view label) {
  const size_t at = text.rfind(label);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + label.size());
  const std::optional<double> number =
      ParseNumber<double>(text.substr(0, text.find_first_of(" %\n")));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

struct Pass {
  double error;
  TimeSpent time;
};

// From the log of the only job, or of the first, which also has the accuracy of them all.
std::optional<Pass> ReadPass(const std::string& experiment, std::string_view set, int epoch) {
  for (const char* ending : {"log", "1.log"}) {
    const std::string path = fmt::format("{}/log/{}.iter{}.{}", experiment, set, epoch, ending);
    if (!FileExists(path)) continue;
    const std::string log = Input::FromPath(path).ReadAll();
    std::optional<double> accuracy = NumberAfter(log, "TOTAL TOKEN_ACCURACY >> ");
    if (!accuracy) accuracy = NumberAfter(log, "TOKEN_ACCURACY >> ");
    if (!accuracy) continue;
    const auto seconds = [&](const char* label) { return NumberAfter(log, label).value_or(0); };
    return Pass{100 - *accuracy,
                {seconds("waiting for data "), seconds(" s, forward "), seconds(" s, CTC "),
                 seconds(" s, backward "), seconds(" s, update ")}};
  }
  return std::nullopt;
}

}  // namespace

std::vector<EpochRecord> ReadHistory(const std::string& experiment) {
  std::vector<EpochRecord> records = ReadEpochRecords(experiment);
  if (!records.empty() || !IsDirectory(experiment + "/log")) return records;
  std::map<int, EpochRecord> epochs;
  for (const std::string& name : ListDirectory(experiment + "/log")) {
    const std::vector<std::string_view> parts = Split(name, '.');
    if (!name.starts_with("cv.iter")) continue;
    const int epoch = ParseNumber<int>(parts[1].substr(4)).value_or(0);
    if (epoch < 1 || epochs.contains(epoch)) continue;
    const std::optional<Pass> train = ReadPass(experiment, "tr", epoch);
    const std::optional<Pass> valid = ReadPass(experiment, "cv", epoch);
    if (!train || !valid) continue;
    epochs[epoch] = {
        .epoch = epoch,
        .train_error = train->error,
        .valid_error = valid->error,
        .time = train->time,
        .validation_seconds = valid->time.waiting + valid->time.forward + valid->time.ctc};
  }
  for (const auto& [epoch, record] : epochs) records.push_back(record);
  return records;
}

}  // namespace hearken
