#include "io/specifier.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

std::vector<std::string_view> OptionsOf(std::string_view text) {
  std::vector<std::string_view> options = Split(text.substr(0, text.find(':')), ',');
  for (std::string_view& option : options) option = Trim(option);
  return options;
}

void RequireSpecifier(std::string_view text) {
  if (IsTableSpecifier(text)) return;
  throw UsageError("'{0}' is not a table specifier; write '{1}:{0}'", text,
                   text.ends_with(".scp") ? "scp" : "ark");
}

// Applies `option` if it is `name`, or `name` with an n before it for the opposite.
bool SetSwitch(std::string_view option, std::string_view name, bool& value) {
  const bool negated = option.starts_with('n');
  if (option.substr(negated ? 1 : 0) != name) return false;
  value = !negated;
  return true;
}

std::string NameOf(std::string_view text) {
  return std::string(Trim(text.substr(text.find(':') + 1)));
}

}  // namespace

bool IsTableSpecifier(std::string_view text) {
  if (text.find(':') == std::string_view::npos) return false;
  const std::vector<std::string_view> options = OptionsOf(text);
  return std::any_of(options.begin(), options.end(),
                     [](std::string_view option) { return option == "ark" || option == "scp"; });
}

ReadSpecifier ReadSpecifier::Parse(std::string_view text) {
  RequireSpecifier(text);
  ReadSpecifier specifier;
  specifier.name = NameOf(text);
  int kinds = 0;
  for (const std::string_view option : OptionsOf(text)) {
    if (option == "ark" || option == "scp") {
      specifier.is_script = option == "scp";
      if (++kinds > 1) throw UsageError("'{}': read either the ark or the scp, not both", text);
    } else if (option == "bg") {
      specifier.background = true;
    } else if (option != "b" && option != "t" &&  // Each entry says itself whether it is text.
               !SetSwitch(option, "o", specifier.once) &&
               !SetSwitch(option, "s", specifier.sorted) &&
               !SetSwitch(option, "cs", specifier.called_sorted) &&
               !SetSwitch(option, "p", specifier.permissive)) {
      throw UsageError("'{}': '{}' is not an option for reading; choose from o, s, cs, p and bg",
                       text, option);
    }
  }
  return specifier;
}

WriteSpecifier WriteSpecifier::Parse(std::string_view text) {
  RequireSpecifier(text);
  WriteSpecifier specifier;
  const std::string names = NameOf(text);
  for (const std::string_view option : OptionsOf(text)) {
    if (option == "ark" && !specifier.archive && !specifier.script) {
      specifier.archive = names;
    } else if (option == "scp" && !specifier.script) {
      specifier.script = names;
    } else if (option == "ark" || option == "scp") {
      throw UsageError("'{}': to write both, use ark,scp:ARCHIVE,INDEX in that order", text);
    } else if (option == "b" || option == "t") {
      specifier.binary = option == "b";
    } else if (!SetSwitch(option, "f", specifier.flush) &&
               !SetSwitch(option, "p", specifier.permissive)) {
      throw UsageError("'{}': '{}' is not an option for writing; choose from b, t, f and p", text,
                       option);
    }
  }
  if (specifier.archive && specifier.script) {
    const size_t comma = names.find(',');
    if (comma == std::string::npos) {
      throw UsageError("'{}' needs two names, as in ark,scp:feats.ark,feats.scp", text);
    }
    specifier.archive = names.substr(0, comma);
    specifier.script = names.substr(comma + 1);
  }
  return specifier;
}

}  // namespace hearken
