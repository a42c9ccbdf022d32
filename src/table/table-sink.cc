#include "table/table-sink.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/error.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "table/table-stream.h"

namespace hearken {
namespace {

void RequireIndexable(const std::string& archive, const std::string& index) {
  if (FileName::ForOutput(archive).kind != FileName::Kind::kPath || archive.ends_with(".gz")) {
    throw UsageError("an scp index cannot point into '{}'; write the archive to a plain file",
                     archive);
  }
  if (archive == index && archive != "/dev/null") {
    throw UsageError("the archive and its index are both '{}'; give them different names", archive);
  }
}

}  // namespace

TableSink::TableSink(const std::string& wspecifier, WriteValue write_value)
    : write_value_(write_value) {
  if (wspecifier.empty()) return;
  specifier_ = WriteSpecifier::Parse(wspecifier);
  const auto& archive = specifier_.archive;
  const auto& script = specifier_.script;
  if (archive && script) RequireIndexable(*archive, *script);
  if (archive) archive_.emplace(*archive);
  if (script && archive) index_.emplace(*script);
  if (script && !archive) destinations_.emplace(*script);
}

void TableSink::Write(std::string_view key, const void* value) {
  if (archive_) WriteToArchive(*archive_, key, value);
  if (destinations_) WriteToOwnFile(*destinations_, key, value);
}

void TableSink::WriteToArchive(Output& archive, std::string_view key, const void* value) {
  const auto is_bad = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  if (key.empty() || std::any_of(key.begin(), key.end(), is_bad)) {
    throw Error("{}: '{}' cannot be a key, which must be one word", archive.name(), Printable(key));
  }
  archive.Write(key);
  archive.Put(' ');
  if (index_) index_->Write(fmt::format("{} {}:{}\n", key, archive.name(), archive.offset()));
  write_value_(archive, specifier_.binary, value);
  if (!specifier_.flush) return;
  archive.Flush();
  if (index_) index_->Flush();
}

void TableSink::WriteToOwnFile(const ScriptFile& destinations, std::string_view key,
                               const void* value) {
  const ScriptEntry* entry = destinations.Find(key);
  if (entry == nullptr) {
    if (specifier_.permissive) return;
    throw Error("{} names no file for {}; add a line, or use scp,p: to leave such keys out",
                destinations.name(), key);
  }
  WithContext(DescribeEntry(destinations.name(), entry->line_number, key), [&] {
    const FileName name = FileName::ForOutput(entry->location);
    RequireAllowedInScript(name);
    if (name.kind == FileName::Kind::kPath && FileName::ForInput(entry->location).offset) {
      throw Error("cannot write into the middle of an archive; use ark,scp: to make a new one");
    }
    Output output(entry->location);
    write_value_(output, specifier_.binary, value);
    output.Close();
  });
}

void TableSink::Close() {
  // A full disk must show before the old archive is replaced, or the old index would be stale.
  if (index_) index_->Flush();
  // Nor may a kill leave the old index pointing into the new archive.
  std::optional<FileGroup> group;
  std::error_code ignored;
  if (index_ && std::filesystem::is_regular_file(index_->name(), ignored)) group.emplace();
  if (archive_) archive_->Close();
  if (index_) index_->Close();
  if (index_ && group) group->Commit(index_->name());
}

}  // namespace hearken
