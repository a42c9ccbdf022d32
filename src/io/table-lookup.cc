#include "io/table-lookup.h"

#include <map>

#include "base/log.h"
#include "io/script-file.h"

namespace hearken {
namespace {

// Holds only the index, so the o, s and cs options have nothing to save.
class ScriptLookup : public TableLookup {
 public:
  ScriptLookup(const ReadSpecifier& specifier, ValueType type)
      : script_(specifier.name), locations_(type), permissive_(specifier.permissive) {}

  const std::string& name() const override { return script_.name(); }

  const void* Find(const std::string& key) override {
    const ScriptEntry* entry = script_.Find(key);
    if (entry == nullptr) return nullptr;
    if (entry == current_) return value_.get();
    current_ = nullptr;
    value_.reset();
    try {
      value_ = locations_.Read(entry->location);
    } catch (Error& error) {
      error.AddContext(DescribeEntry(name(), entry->line_number, key));
      if (!permissive_) throw;
      LogWarning("skipping {}", error.what());
    }
    current_ = entry;
    return value_.get();
  }

  void Close() override {}

 private:
  ScriptFile script_;
  LocationReader locations_;
  bool permissive_;
  const ScriptEntry* current_ = nullptr;
  AnyValue value_;
};

class ArchiveLookup : public TableLookup {
 public:
  ArchiveLookup(const ReadSpecifier& specifier, ValueType type)
      : specifier_(specifier), stream_(TableStream::Open(specifier, type)) {}

  const std::string& name() const override { return stream_->name(); }

  const void* Find(const std::string& key) override {
    if (key != asked_) Forget(key);
    auto found = held_.find(key);
    while (found == held_.end()) {
      if (specifier_.sorted && last_read_ >= key) return nullptr;
      AnyEntry entry;
      if (!Next(entry)) return nullptr;
      if (specifier_.called_sorted && entry.key < key) continue;
      const auto added = held_.emplace(std::move(entry.key), std::move(entry.value)).first;
      if (added->first == key) found = added;
    }
    if (!found->second) {
      throw Error("{}: {} is looked up again, but the o option says once; drop the option", name(),
                  key);
    }
    return found->second.get();
  }

  // Only the rest of the archive can show that it is cut, has a key twice or is out of order.
  void Close() override {
    held_.clear();
    for (AnyEntry entry; Next(entry);) entry.value.reset();
  }

 private:
  // Only a look-up relies on the s option. Eesen's scripts also give it for tables that are read
  // from start to end and sorted by length.
  bool Next(AnyEntry& entry) {
    if (!stream_->Next(entry)) return false;
    if (specifier_.sorted && entry.key < last_read_) {
      throw Error(
          "{}: utterance {} follows {}, but the s option says that the table is sorted; drop the "
          "option, or sort with LC_ALL=C",
          name(), entry.key, last_read_);
    }
    last_read_ = entry.key;
    return true;
  }

  // Drops what the options promise will not be asked for from `key` on.
  void Forget(const std::string& key) {
    if (specifier_.called_sorted) {
      if (key < asked_) {
        throw Error(
            "{}: {} is looked up after {}, but the cs option says in sorted order; drop the "
            "option, or sort the other input with LC_ALL=C",
            name(), key, asked_);
      }
      held_.erase(held_.begin(), held_.lower_bound(key));
    } else if (specifier_.once) {
      if (const auto used = held_.find(asked_); used != held_.end()) used->second.reset();
    }
    asked_ = key;
  }

  ReadSpecifier specifier_;
  std::unique_ptr<TableStream> stream_;
  std::map<std::string, AnyValue> held_;  // Null for a value that the o option let go.
  std::string asked_;
  std::string last_read_;
};

}  // namespace

std::unique_ptr<TableLookup> TableLookup::Open(const ReadSpecifier& specifier, ValueType type) {
  if (specifier.is_script) return std::make_unique<ScriptLookup>(specifier, type);
  return std::make_unique<ArchiveLookup>(specifier, type);
}

}  // namespace hearken
