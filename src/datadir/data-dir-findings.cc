#include "datadir/data-dir-findings.h"

#include "base/log.h"

namespace hearken {
namespace {

constexpr int64_t kMostOfKind = 20;

}  // namespace

void Findings::Add(const DataFile& file, std::string_view kind, std::string message) {
  if (++counts_[{file.path, kind}] <= kMostOfKind) Add(std::move(message));
}

void Findings::AddDuplicates(const DataFile& file) {
  for (size_t i = 1; i < file.lines.size(); ++i) {
    const DataFile::Line& line = file.lines[i];
    const DataFile::Line& before = file.lines[i - 1];
    if (line.key != before.key) continue;
    Add(file, "duplicate keys",
        fmt::format("{}: duplicate key {}, also on line {}; remove or rename one of them",
                    file.Where(line), line.key, before.number));
  }
}

void Findings::AddIfMalformed(const DataFile& file, const DataFile::Line& line) {
  const std::string fault = file.FaultOf(line);
  if (fault.empty()) return;
  Add(file, "malformed lines", fmt::format("{}: {}: {}", file.Where(line), line.key, fault));
}

void Findings::AddMalformedLines(const DataFile& file) {
  for (const DataFile::Line& line : file.lines) AddIfMalformed(file, line);
}

std::vector<std::string> Findings::Messages() const {
  std::vector<std::string> messages = messages_;
  for (const auto& [group, count] : counts_) {
    if (count <= kMostOfKind) continue;
    messages.push_back(
        fmt::format("{}: {} more {}", group.first, count - kMostOfKind, group.second));
  }
  return messages;
}

void Findings::Warn() const {
  for (const std::string& message : Messages()) LogWarning("{}", message);
}

void Findings::ThrowIfAny(std::string_view subject) const {
  if (messages_.empty()) return;
  if (messages_.size() == 1) throw Error("{}", messages_[0]);
  for (const std::string& message : Messages()) LogMessage("problem: ", message);
  throw Error("{} is not valid; the lines above say why", subject);
}

DataFile CheckedAs(DataFile file, std::string_view kind) {
  file.name = kind;
  Findings problems;
  problems.AddDuplicates(file);
  problems.AddMalformedLines(file);
  problems.ThrowIfAny(file.path);
  return file;
}

}  // namespace hearken
