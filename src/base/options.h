#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/enum-names.h"
#include "base/error.h"

namespace hearken {

// Named settings bound to variables, with Kaldi's rules: --name=value, a bare --name for true,
// and `_` equal to `-` in names. A variable's value when it is added is its default.
class Options {
 public:
  // A variable that holds one of a few names.
  struct Choice {
    std::string names;  // With spaces between.
    std::function<int()> get;
    std::function<void(int)> set;
  };
  using Variable = std::variant<bool*, int*, int64_t*, float*, double*, std::string*, Choice>;

  // `variable` must outlive this object.
  void Add(std::string_view name, Variable variable, std::string_view help);
  template <NamedEnum Enum>
  void Add(std::string_view name, Enum* variable, std::string_view help) {
    Add(name,
        Choice{std::string(EnumNames(Enum())), [=] { return static_cast<int>(*variable); },
               [=](int index) { *variable = static_cast<Enum>(index); }},
        help);
  }
  // The name "auto" stands for no value.
  template <NamedEnum Enum>
  void Add(std::string_view name, std::optional<Enum>* variable, std::string_view help) {
    Add(name,
        Choice{"auto " + std::string(EnumNames(Enum())),
               [=] { return *variable ? 1 + static_cast<int>(**variable) : 0; },
               [=](int index) {
                 *variable = index > 0 ? std::optional(static_cast<Enum>(index - 1)) : std::nullopt;
               }},
        help);
  }

  // Applies one "--name=value". Throws UsageError.
  void Set(std::string_view setting);

  // Applies a file with one setting on each line, and comments after `#`.
  void ReadConfig(const std::string& path);

  // Whether Set or ReadConfig named this option.
  bool WasSet(std::string_view name) const;

  // Whether there is such an option, and it is not a boolean.
  bool NeedsValue(std::string_view name) const;

  // The current values, one "--name=value" line each, as ReadConfig takes them.
  std::string ToConfig() const;

  // A description of each option, for --help.
  std::string Help() const;

 private:
  struct Entry {
    std::string name;
    Variable variable;
    std::string help;
    std::string default_value;
    bool was_set = false;
  };

  UsageError UnknownOption(const std::string& name) const;

  std::vector<Entry> entries_;
};

}  // namespace hearken
