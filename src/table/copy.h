#pragma once
#include <string>

#include "base/options.h"
#include "base/tally.h"
#include "table/table.h"

namespace hearken {

struct CopyOptions {
  bool binary = true;

  void Register(Options& options);
};

// What copy-matrix can do to the values on their way.
struct MatrixChange {
  float scale = 1;
  bool log = false;
  bool exp = false;
  bool softmax = false;
  float power = 1;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
  void Apply(Matrix& matrix) const;
};

// Whether both are tables, rather than both plain files. Throws UsageError for one of each.
bool AreTables(const std::string& in, const std::string& out);

// Copies a table to a table, or one object's file to another, calling `change` on each value.
// A file holds the value as an InFile, which derives from T.
template <typename T, typename InFile = T, typename Change>
void CopyTableOrFile(const std::string& in, const std::string& out, const CopyOptions& options,
                     const Change& change) {
  if (!AreTables(in, out)) {
    InFile value = ReadObject<InFile>(in);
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
