#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace hearken {

// Whether `text` is a table specifier such as "ark:-", rather than a file name.
bool IsTableSpecifier(std::string_view text);

// Kaldi's rspecifier, such as "ark,s,cs:gunzip -c feats.ark.gz |".
struct ReadSpecifier {
  // Throws UsageError.
  static ReadSpecifier Parse(std::string_view text);

  std::string name;            // An extended file name.
  bool is_script = false;      // scp rather than ark.
  bool once = false;           // o: no key is looked up twice.
  bool sorted = false;         // s: the keys are in byte order.
  bool called_sorted = false;  // cs: keys are looked up in byte order.
  bool permissive = false;     // p: what cannot be read is skipped with a warning.
  bool background = false;     // bg: a thread reads the next entry ahead.
};

// Kaldi's wspecifier, such as "ark,scp:feats.ark,feats.scp".
struct WriteSpecifier {
  // Throws UsageError.
  static WriteSpecifier Parse(std::string_view text);

  std::optional<std::string> archive;
  // With an archive, the index to write; without, an existing list of where each key goes.
  std::optional<std::string> script;
  bool binary = true;       // b, or t for text.
  bool flush = false;       // f: after each entry.
  bool permissive = false;  // p: keys that the script lacks are left out.
};

}  // namespace hearken
