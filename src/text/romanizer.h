#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace hearken {

// Writes words of any script in plain Latin letters, roughly as they sound, by ICU. For one thread
// at a time.
class Romanizer {
 public:
  Romanizer();
  ~Romanizer();
  Romanizer(const Romanizer&) = delete;
  Romanizer& operator=(const Romanizer&) = delete;

  // In lower case. Empty if the word has no letters.
  std::string operator()(std::string_view word) const;

 private:
  struct Rules;
  std::unique_ptr<Rules> rules_;
};

}  // namespace hearken
