#pragma once
#include <memory>
#include <string>

#include "table/table-stream.h"

namespace hearken {

// The untyped implementation of RandomAccessTableReader.
class TableLookup {
 public:
  static std::unique_ptr<TableLookup> Open(const ReadSpecifier& specifier, const ValueType& type);

  virtual ~TableLookup() = default;
  virtual const std::string& name() const = 0;
  virtual const void* Find(const std::string& key) = 0;
  virtual void Close() = 0;
};

}  // namespace hearken
