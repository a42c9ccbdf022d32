#include "io/input.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/input-record.h"
#include "base/last-input.h"
#include "base/strings.h"
#include "io/command.h"
#include "io/descriptor.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/gzip.h"
#include "io/limits.h"
#include "io/text-encoding.h"

namespace hearken {
namespace {

constexpr size_t kBufferSize = 64 << 10;
// After a jump only a header may be wanted from the buffer, since large reads go around it.
constexpr size_t kPageSize = 4096;

class FileSource : public ByteSource {
 public:
  FileSource(Descriptor file, std::string name, bool at_start = true)
      : file_(std::move(file)), name_(std::move(name)), at_start_(at_start) {}

  size_t ReadSome(void* data, size_t size) override { return file_.ReadSome(data, size, name_); }
  bool Seek(int64_t offset) override { return lseek(file_.number(), offset, SEEK_SET) >= 0; }
  const Descriptor* PlainFile() const override {
    return at_start_ && file_.Size() ? &file_ : nullptr;
  }

 private:
  Descriptor file_;
  std::string name_;
  bool at_start_;
};

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)) {}

  size_t ReadSome(void* data, size_t size) override {
    const size_t count = bytes_.copy(static_cast<char*>(data), size, offset_);
    offset_ += count;
    return count;
  }

 private:
  std::string bytes_;
  size_t offset_ = 0;
};

std::unique_ptr<ByteSource> OpenFile(const std::string& path) {
  Descriptor file(open(PendingPath(path).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) throw Error("cannot open {}: {}", path, SystemMessage(errno));
  RecordInput(PendingPath(path));
  return std::make_unique<FileSource>(std::move(file), path);
}

std::unique_ptr<ByteSource> OpenStandardInput(const std::string& name) {
  Descriptor file = Descriptor::Duplicate(STDIN_FILENO);
  if (!file.is_open()) throw Error("cannot read {}: {}", name, SystemMessage(errno));
  file.WidenPipe();
  RecordInput("/dev/stdin");
  const bool at_start = lseek(file.number(), 0, SEEK_CUR) == 0;
  return std::make_unique<FileSource>(std::move(file), name, at_start);
}

size_t CountWords(std::string_view line) {
  size_t count = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    count += !IsSpace(line[i]) && (i == 0 || IsSpace(line[i - 1])) ? 1 : 0;
  }
  return count;
}

}  // namespace

Input::Input(std::unique_ptr<ByteSource> source, std::string name, bool may_be_gzip)
    : source_(std::move(source)),
      name_(std::move(name)),
      buffer_(std::make_unique_for_overwrite<char[]>(kBufferSize)),
      next_(buffer_.get()),
      end_(next_),
      refill_size_(kBufferSize),
      may_be_gzip_(may_be_gzip) {}

Input::Input(const std::string& name) : Input(nullptr, name, true) {
  const FileName parts = FileName::ForInput(name);
  switch (parts.kind) {
    case FileName::Kind::kStandardStream:
      name_ = "standard input";
      source_ = OpenStandardInput(name_);
      break;
    case FileName::Kind::kCommand:
      source_ = ReadFromCommand(parts.text);
      break;
    case FileName::Kind::kPath:
      source_ = OpenFile(parts.text);
      if (parts.offset) Seek(*parts.offset);
      break;
  }
}

Input Input::FromPath(const std::string& path) { return {OpenFile(path), path, true}; }

Input Input::FromDescriptor(Descriptor file, std::string name) {
  auto source = std::make_unique<FileSource>(std::move(file), name);
  return {std::move(source), std::move(name), false};
}

Input Input::FromBytes(std::string bytes, std::string name) {
  return {std::make_unique<MemorySource>(std::move(bytes)), std::move(name), true};
}

Input::Input(Input&&) noexcept = default;
Input& Input::operator=(Input&&) noexcept = default;
Input::~Input() = default;

bool Input::Refill() {
  if (!source_) return false;
  if (std::exchange(may_be_gzip_, false)) {
    if (Peek() == static_cast<unsigned char>(kGzipMagic[0]) &&
        PeekBytes(kGzipMagic.size()) == kGzipMagic) {
      std::string name = name_;
      const bool counting = counted_ != nullptr;
      *this = Input(Inflate(std::move(*this)), std::move(name), false);
      CountLines(counting);
      return Refill();
    }
    return buffered() > 0;
  }
  if (counted_ != nullptr) {
    LineNumber();
    counted_ = buffer_.get();
  }
  LastInputName() = name_;
  const size_t kept = buffered();
  std::memmove(buffer_.get(), next_, kept);
  next_ = buffer_.get();
  end_ = next_ + kept;
  const size_t count =
      source_->ReadSome(buffer_.get() + kept, std::min(refill_size_, kBufferSize - kept));
  refill_size_ = std::min(2 * refill_size_, kBufferSize);
  end_ += count;
  end_offset_ += count;
  return count > 0;
}

std::string_view Input::PeekBytes(size_t count) {
  HEARKEN_CHECK(count <= kPageSize);
  while (buffered() < count && Refill()) {
  }
  return {next_, std::min(count, buffered())};
}

size_t Input::ReadSome(void* data, size_t size) {
  if (buffered() == 0 && size >= 2 * kPageSize && source_ && !may_be_gzip_ && counted_ == nullptr) {
    next_ = end_ = buffer_.get();
    const size_t count = source_->ReadSome(data, size);
    end_offset_ += count;
    refill_size_ = kPageSize;
    return count;
  }
  const size_t count = PeekSome().copy(static_cast<char*>(data), size);
  Skip(count);
  return count;
}

void Input::ReadAcrossBuffers(void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const size_t count = ReadSome(static_cast<char*>(data) + done, size - done);
    if (count == 0) throw Error("the data is cut short; make or copy the file again");
    done += count;
  }
}

bool Input::ReadUntilLineEnd(std::string& line, bool return_ends_line) {
  const auto too_long = [&](std::string_view limit) {
    return Error("{} has a line of over {}; check that it is the text file that you meant", name_,
                 limit);
  };
  line.clear();
  if (!HasMore()) return false;
  while (HasMore()) {
    // A short window keeps the search linear when only '\r' ends the lines.
    const std::string_view ahead = PeekSome().substr(0, kPageSize);
    std::string_view part = ahead.substr(0, ahead.find('\n'));
    if (return_ends_line) part = part.substr(0, part.find('\r'));
    line += part;
    Skip(part.size());
    if (line.size() > kLongestLine) throw too_long(fmt::format("{} MiB", kLongestLine >> 20));
    if (part.size() < ahead.size()) {
      if (Get() == '\r' && Peek() == '\n') Skip(1);
      break;
    }
  }
  if (line.size() > 2 * kMostWords && CountWords(line) > kMostWords) {
    throw too_long(fmt::format("{} words", kMostWords));
  }
  return true;
}

bool Input::ReadLine(std::string& line) { return ReadUntilLineEnd(line, false); }
bool Input::ReadTypedLine(std::string& line) { return ReadUntilLineEnd(line, true); }

std::string Input::ReadAll() {
  std::string bytes;
  while (HasMore()) {
    bytes.append(next_, end_);
    next_ = end_;
  }
  return bytes;
}

const Descriptor* Input::PlainFile() {
  if (may_be_gzip_) Peek();
  return source_ ? source_->PlainFile() : nullptr;
}

void Input::Seek(int64_t offset) {
  HEARKEN_CHECK(source_ && counted_ == nullptr);
  may_be_gzip_ = false;
  const int64_t before_end = end_offset_ - offset;
  if (before_end >= 0 && before_end <= end_ - buffer_.get()) {
    next_ = end_ - before_end;
    return;
  }
  if (!source_->Seek(offset)) {
    throw Error("cannot move to byte {} of {}; an offset needs a plain file", offset, name_);
  }
  next_ = end_ = buffer_.get();
  end_offset_ = offset;
  refill_size_ = kPageSize;
}

void Input::DecodeByMark() {
  std::optional<TextDecoder> decoder = TextDecoder::ForMark(PeekBytes(4));
  if (!decoder) return;
  std::string name = name_;
  *this = Input(DecodeText(std::move(*this), *std::move(decoder)), std::move(name), false);
}

void Input::CountLines(bool on) {
  LineNumber();
  counted_ = on ? next_ : nullptr;
}

int64_t Input::LineNumber() {
  if (counted_ != nullptr) line_number_ += std::count(std::exchange(counted_, next_), next_, '\n');
  return line_number_;
}

void Input::Close() {
  if (source_ && source_->IsCheckedAtEnd()) {
    while (HasMore()) next_ = end_;
  }
  source_.reset();
  next_ = end_;
}

}  // namespace hearken
