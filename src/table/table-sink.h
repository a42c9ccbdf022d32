#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "io/output.h"
#include "io/specifier.h"
#include "table/script-file.h"

namespace hearken {

// The untyped implementation of TableWriter.
class TableSink {
 public:
  using WriteValue = void (*)(Output& output, bool binary, const void* value);

  TableSink(const std::string& wspecifier, WriteValue write_value);

  bool is_open() const { return archive_ || destinations_; }
  void Write(std::string_view key, const void* value);
  void Close();

 private:
  void WriteToArchive(Output& archive, std::string_view key, const void* value);
  void WriteToOwnFile(const ScriptFile& destinations, std::string_view key, const void* value);

  WriteSpecifier specifier_;
  WriteValue write_value_;
  std::optional<Output> archive_;
  std::optional<Output> index_;
  std::optional<ScriptFile> destinations_;
};

}  // namespace hearken
