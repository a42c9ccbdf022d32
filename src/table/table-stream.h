#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>

#include "io/specifier.h"
#include "table/codec.h"

// Reading tables in order, for values of any type. Tools use the typed classes of table/table.h.

namespace hearken {

using AnyValue = std::shared_ptr<void>;

// What the table code needs to know of a type.
struct ValueType {
  template <typename T>
  static ValueType Of(std::function<T(Input&)> read = Codec<T>::Read) {
    ValueType type{&typeid(T), [read = std::move(read)](Input& input) -> AnyValue {
                     return std::make_shared<T>(read(input));
                   }};
    if constexpr (requires(const T& whole) { T(SelectRange(whole, std::string_view())); }) {
      type.select = [](const void* whole, std::string_view range) -> AnyValue {
        return std::make_shared<T>(SelectRange(*static_cast<const T*>(whole), range));
      };
    }
    return type;
  }

  const std::type_info* id;
  std::function<AnyValue(Input& input)> read;
  AnyValue (*select)(const void* whole, std::string_view range) = nullptr;  // Null without ranges.
};

struct AnyEntry {
  std::string key;
  AnyValue value;
  int64_t line_number = 0;  // 0 where there are no lines.
};

// "name: utterance key" or "name:line: utterance key".
std::string DescribeEntry(std::string_view name, int64_t line_number, std::string_view key);

class TableStream {
 public:
  static std::unique_ptr<TableStream> Open(const ReadSpecifier& specifier, ValueType type);

  virtual ~TableStream() = default;
  virtual const std::string& name() const = 0;

  // False at the end, once the input has proved whole.
  virtual bool Next(AnyEntry& entry) = 0;
};

// Reads the values that the lines of an scp file point to.
class LocationReader {
 public:
  explicit LocationReader(ValueType type) : type_(std::move(type)) {}

  AnyValue Read(std::string_view location);

 private:
  AnyValue ReadWhole(const std::string& name);

  ValueType type_;
  std::optional<Input> archive_;  // The last one that was read by offset.
  // The last value that a range was cut from, as the next line often wants another part of it.
  std::string whole_name_;
  AnyValue whole_;
};

}  // namespace hearken
