#include "io/line-reader.h"

#include "base/error.h"
#include "base/strings.h"
#include "io/limits.h"
#include "io/text-encoding.h"

namespace hearken {

LineReader::LineReader(Input input) : input_(std::move(input)) {}
LineReader::LineReader(const std::string& name) : LineReader(Input(name)) {}

bool LineReader::Next() {
  if (line_number_ == 0) input_.DecodeByMark();
  size_ = 0;
  for (size_t blank_bytes = 0; input_.ReadTypedLine(buffer_); blank_bytes += buffer_.size() + 1) {
    if (blank_bytes > kLongestLine) {
      WithContext(Where(), [] { RefuseExcess(kLongestLine, "bytes of white space"); });
    }
    ++line_number_;
    const std::string_view line = Trim(WithoutByteOrderMark(buffer_));
    // DOS programs end a file with Control-Z.
    if (line.empty() || line == "\x1A") continue;
    try {
      RequireUtf8(line);
    } catch (Error& error) {
      error.AddContext(Where());
      throw;
    }
    begin_ = line.data() - buffer_.data();
    size_ = line.size();
    return true;
  }
  input_.Close();
  return false;
}

std::string LineReader::Where() const { return fmt::format("{}:{}", name(), line_number_); }

}  // namespace hearken
