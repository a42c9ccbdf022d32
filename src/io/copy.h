#pragma once
#include <string>

#include "base/options.h"
#include "base/tally.h"
#include "io/table.h"

namespace hearken {

struct CopyOptions {
  bool binary = true;

  void Register(Options& options) {
    options.Add("binary", &binary,
                "Write a single file in binary; for a table, use ark,t: instead.");
  }
};

// Copies a table to a table, or one object's file to another, calling `change` on each value.
template <typename T, typename Change>
void CopyTableOrFile(const std::string& in, const std::string& out, const CopyOptions& options,
                     const Change& change) {
  if (IsTableSpecifier(in) != IsTableSpecifier(out)) {
    throw UsageError("one of '{}' and '{}' is a table; give both ark: or scp:, or neither", in,
                     out);
  }
  if (!IsTableSpecifier(in)) {
    T value = ReadObject<T>(in);
    WithContext(in, [&] { change(value); });
    return WriteObject(out, options.binary, value);
  }
  TableReader<T> reader(in);
  TableWriter<T> writer(out);
  Tally tally;
  while (auto* entry = reader.Next()) {
    WithContext(reader.Where(), [&] { change(entry->value); });
    writer.Write(entry->key, entry->value);
    tally.Done();
  }
  tally.Finish(writer);
}

}  // namespace hearken
