#include "table/table-lookup.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "io/scratch.h"
#include "table/script-file.h"

namespace hearken {
namespace {

// Holds only the index, so the o, s and cs options have nothing to save.
class ScriptLookup : public TableLookup {
 public:
  ScriptLookup(const ReadSpecifier& specifier, const ValueType& type)
      : locations_(type), permissive_(specifier.permissive) {
    LineReader lines = OpenScript(specifier.name);
    name_ = lines.name();
    while (lines.Next()) {
      const ScriptEntry entry = ParseScriptLine(lines);
      if (index_.Add(entry.key, fmt::format("{} {}", entry.line_number, entry.location))) continue;
      throw Error("{}: duplicate key {}, also on line {}; remove or rename one of them",
                  lines.Where(), entry.key, SplitKey(index_.Find(entry.key).value_or("")).first);
    }
  }

  const std::string& name() const override { return name_; }

  const void* Find(const std::string& key) override {
    if (key == current_) return value_.get();
    const std::optional<std::string> entry = index_.Find(key);
    if (!entry) return nullptr;
    current_.reset();
    value_.reset();
    const auto [line_number, location] = SplitKey(*entry);
    try {
      value_ = locations_.Read(location);
    } catch (Error& error) {
      error.AddContext(DescribeEntry(name_, ParseNumber<int64_t>(line_number).value_or(0), key));
      if (!permissive_) throw;
      LogWarning("skipping {}", error.what());
    }
    current_ = key;
    return value_.get();
  }

  void Close() override {}

 private:
  std::string name_;
  ScratchMap index_;  // To a line's number and its location.
  LocationReader locations_;
  bool permissive_;
  std::optional<std::string> current_;
  AnyValue value_;
};

// For an archive of plain arrays, such as labels or utt2spk, of which nothing may be dropped.
template <typename Array>
class ArrayLookup : public TableLookup {
 public:
  static bool Serves(const ReadSpecifier& specifier, const ValueType& type) {
    return !specifier.sorted && !specifier.called_sorted && !specifier.once &&
           *type.id == typeid(Array);
  }

  ArrayLookup(const ReadSpecifier& specifier, const ValueType& type)
      : stream_(TableStream::Open(specifier, type)) {}

  const std::string& name() const override { return stream_->name(); }

  const void* Find(const std::string& key) override {
    if (const std::optional<std::string> bytes = held_.Find(key)) {
      value_ = ArrayFromBytes<Array>(*bytes);
      return &value_;
    }
    for (AnyEntry entry; stream_->Next(entry);) {
      value_ = std::move(*static_cast<Array*>(entry.value.get()));
      held_.Add(entry.key, AsBytes(value_));
      if (entry.key == key) return &value_;
    }
    return nullptr;
  }

  void Close() override {
    held_ = {};
    for (AnyEntry entry; stream_->Next(entry);) entry.value.reset();
  }

 private:
  std::unique_ptr<TableStream> stream_;
  ScratchMap held_;
  Array value_;
};

class ArchiveLookup : public TableLookup {
 public:
  ArchiveLookup(const ReadSpecifier& specifier, const ValueType& type)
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

std::unique_ptr<TableLookup> TableLookup::Open(const ReadSpecifier& specifier,
                                               const ValueType& type) {
  if (specifier.is_script) return std::make_unique<ScriptLookup>(specifier, type);
  using Labels = ArrayLookup<std::vector<int32_t>>;
  using Names = ArrayLookup<std::string>;
  if (Labels::Serves(specifier, type)) return std::make_unique<Labels>(specifier, type);
  if (Names::Serves(specifier, type)) return std::make_unique<Names>(specifier, type);
  return std::make_unique<ArchiveLookup>(specifier, type);
}

}  // namespace hearken
