#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "io/input.h"

namespace hearken {

// The one reader of text that people type. It drops a byte-order mark, converts UTF-16, takes
// any line ending, trims each line and skips blank ones. Invalid UTF-8 is an error that names
// the file, the line and the remedy.
class LineReader {
 public:
  explicit LineReader(Input input);

  // `name` is an extended file name, as for Input.
  explicit LineReader(const std::string& name);

  // Moves to the next line that is not blank. At the end, closes the input and returns false.
  bool Next();

  // Valid until the next call to Next.
  std::string_view line() const { return {buffer_.data() + begin_, size_}; }
  int64_t line_number() const { return line_number_; }
  const std::string& name() const { return input_.name(); }

  // "name:line", to begin a message with.
  std::string Where() const;

 private:
  Input input_;
  std::string buffer_;
  size_t begin_ = 0;  // Where the trimmed line lies in buffer_.
  size_t size_ = 0;
  int64_t line_number_ = 0;
};

}  // namespace hearken
