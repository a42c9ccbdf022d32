#include "train/epoch-record.h"

#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/output.h"

namespace hearken {
namespace {

constexpr std::array<std::string_view, 2> kHeader{
    "# format-version=1",
    "epoch\ttrain_loss\tvalid_loss\ttrain_error\tvalid_error\twaiting\tforward\tctc\tbackward\t"
    "update\tvalidation"};

// The columns after the epoch's number.
std::array<double*, 10> Columns(EpochRecord& row) {
  return {&row.train_loss,   &row.valid_loss,        &row.train_error, &row.valid_error,
          &row.time.waiting, &row.time.forward,      &row.time.ctc,    &row.time.backward,
          &row.time.update,  &row.validation_seconds};
}

std::optional<EpochRecord> ParseRow(std::string_view line, int previous_epoch) {
  EpochRecord row;
  const auto columns = Columns(row);
  const std::vector<std::string_view> fields = SplitWords(line);
  if (fields.size() != columns.size() + 1) return std::nullopt;
  row.epoch = ParseNumber<int>(fields[0]).value_or(0);
  if (row.epoch <= previous_epoch) return std::nullopt;
  for (size_t i = 0; i < columns.size(); ++i) {
    *columns[i] = ParseNumber<double>(fields[i + 1]).value_or(NAN);
    if (!std::isfinite(*columns[i])) return std::nullopt;
  }
  return row;
}

}  // namespace

std::string EpochRecordPath(const std::string& experiment) { return experiment + "/epochs.tsv"; }

std::vector<EpochRecord> ReadEpochRecords(const std::string& experiment) {
  std::vector<EpochRecord> records;
  if (!FileExists(EpochRecordPath(experiment))) return records;
  LineReader reader(Input::FromPath(EpochRecordPath(experiment)));
  for (const std::string_view expected : kHeader) {
    if (!reader.Next()) return records;  // As a crash of the machine may leave it.
    if (reader.line() != expected) {
      throw Error(
          "{}: this is not the header of version 1; use a newer Hearken, or remove the file",
          reader.Where());
    }
  }
  while (reader.Next()) {
    const auto row = ParseRow(reader.line(), records.empty() ? 0 : records.back().epoch);
    if (!row) {
      throw Error("{}: expected the next epoch and ten numbers; remove the line", reader.Where());
    }
    records.push_back(*row);
  }
  return records;
}

void WriteEpochRecords(const std::vector<EpochRecord>& records, const std::string& experiment) {
  std::string text = fmt::format("{}\n{}\n", kHeader[0], kHeader[1]);
  for (EpochRecord row : records) {
    text += std::to_string(row.epoch);
    for (const double* value : Columns(row)) text += fmt::format("\t{:.4f}", *value);
    text += '\n';
  }
  WriteFile(EpochRecordPath(experiment), text);
}

}  // namespace hearken
