#include "datadir/line-list.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/strings.h"
#include "datadir/data-dir-findings.h"
#include "datadir/data-dir.h"
#include "io/output.h"
#include "table/script-file.h"

namespace hearken {
namespace {

DataFile InFileOrder(DataFile file) {
  if (std::ranges::is_sorted(file.lines, {}, &DataFile::Line::number)) return file;
  std::ranges::stable_sort(file.lines, {}, &DataFile::Line::number);
  return file;
}

// An empty map is what a failed command leaves, and no data directory can use one.
void PrintMap(std::string_view text, const DataFile& source) {
  if (text.empty()) throw Error("{} is empty; check the command that made it", source.path);
  Output output("-");
  output.Write(text);
  output.Close();
}

}  // namespace

LineList LineList::Read(const std::string& name) {
  LineReader reader(name);
  LineList list{reader.name(), {}};
  while (reader.Next()) list.lines.emplace_back(reader.line());
  return list;
}

void LineList::Write(const Indices& chosen, const std::string& destination) const {
  Output output(destination);
  for (const size_t index : chosen) {
    output.Write(lines[index]);
    output.Put('\n');
  }
  output.Close();
}

std::vector<Indices> LineList::Split(int count, const std::string& utt2spk) const {
  if (utt2spk.empty()) return CutIntoJobs(lines.size(), {}, count, name);
  const DataFile map = CheckedAs(DataFile::Read(utt2spk), "utt2spk");
  std::vector<std::string_view> speakers;
  Findings problems;
  for (const std::string& line : lines) {
    const std::string_view key = SplitKey(line).first;
    if (const DataFile::Line* found = map.Find(key)) {
      speakers.emplace_back(found->value);
    } else {
      problems.Add(map, "missing keys",
                   fmt::format("{}: no line for utterance {} of {}; add one", map.path, key, name));
    }
  }
  problems.ThrowIfAny(map.path);
  return CutIntoJobs(lines.size(), speakers, count, name);
}

void FilterLines(const std::string& ids, const std::string& in, int field, bool exclude) {
  if (field < 1) throw UsageError("--field counts from 1");
  std::unordered_set<std::string> listed;
  for (LineReader lines(ids); lines.Next();) listed.emplace(SplitKey(lines.line()).first);
  Output output("-");
  for (LineReader lines(in); lines.Next();) {
    std::string_view rest = lines.line();
    for (int skipped = 1; skipped < field && !rest.empty(); ++skipped) rest = SplitKey(rest).second;
    if (rest.empty()) throw Error("{}: the line has no field {}", lines.Where(), field);
    if (listed.contains(std::string(SplitKey(rest).first)) == exclude) continue;
    output.Write(lines.line());
    output.Put('\n');
  }
  output.Close();
}

void PrintSpk2utt(const std::string& name) {
  const DataFile utt2spk = InFileOrder(CheckedAs(DataFile::Read(name), "utt2spk"));
  std::string text;
  for (const Indices& group : GroupIndices(utt2spk.Values())) {
    text += utt2spk.lines[group[0]].value;
    for (const size_t index : group) text.append(" ").append(utt2spk.lines[index].key);
    text += '\n';
  }
  PrintMap(text, utt2spk);
}

void PrintUtt2spk(const std::string& name) {
  const DataFile spk2utt = InFileOrder(DataFile::Read(name));
  for (const DataFile::Line& line : spk2utt.lines) {
    if (!line.value.empty()) continue;
    throw Error("{}: speaker {} has no utterance; remove the line", spk2utt.Where(line), line.key);
  }
  DataFile utt2spk = InvertSpk2utt(spk2utt);
  std::string text;
  Output output = Output::ToBytes(text);
  WriteDataFile(utt2spk, output);
  output.Close();
  utt2spk.Sort();
  CheckedAs(std::move(utt2spk), "utt2spk");
  PrintMap(text, spk2utt);
}

}  // namespace hearken
