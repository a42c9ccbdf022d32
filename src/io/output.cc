#include "io/output.h"

#include "base/error.h"
#include "io/command.h"
#include "io/file-name.h"
#include "io/file-sink.h"
#include "io/gzip.h"

namespace hearken {
namespace {

class MemorySink : public ByteSink {
 public:
  explicit MemorySink(std::string& bytes) : bytes_(bytes) {}

  void Write(const void* data, size_t size) override {
    bytes_.append(static_cast<const char*>(data), size);
  }
  void Close(bool /*sync*/) override {}

 private:
  std::string& bytes_;
};

std::unique_ptr<ByteSink> OpenPath(const std::string& path) {
  return path.ends_with(".gz") ? Deflate(WriteToFile(path)) : WriteToFile(path);
}

}  // namespace

Output::Output(std::unique_ptr<ByteSink> sink, std::string name)
    : sink_(std::move(sink)),
      name_(std::move(name)),
      buffer_(std::make_unique_for_overwrite<char[]>(kBufferSize)) {}

Output::Output(const std::string& name) : Output(nullptr, name) {
  const FileName parts = FileName::ForOutput(name);
  switch (parts.kind) {
    case FileName::Kind::kStandardStream:
      name_ = "standard output";
      sink_ = WriteToStandardOutput();
      break;
    case FileName::Kind::kCommand:
      sink_ = WriteToCommand(parts.text);
      break;
    case FileName::Kind::kPath:
      sink_ = OpenPath(parts.text);
      break;
  }
}

Output Output::ToPath(const std::string& path) { return {OpenPath(path), path}; }
Output Output::ToBytes(std::string& bytes) {
  return {std::make_unique<MemorySink>(bytes), "memory"};
}

Output::Output(Output&&) noexcept = default;
Output& Output::operator=(Output&&) noexcept = default;
Output::~Output() = default;

void Output::RequireNoGap() const {
  if (has_gap_) throw Error("cannot finish {}, since an earlier write to it failed", name_);
}

void Output::Send(const void* data, size_t size) {
  HEARKEN_CHECK(sink_ != nullptr);
  RequireNoGap();
  has_gap_ = true;
  sink_->Write(data, size);
  has_gap_ = false;
  flushed_ += static_cast<int64_t>(size);
}

// One byte always stays behind. If the tool then fails, its reader is left inside an entry, and
// cannot take the entries so far for the whole table.
void Output::WriteAcrossBuffers(const void* data, size_t size) {
  const auto send_all_but_last = [this](const char* bytes, size_t count) {
    Send(bytes, count - 1);
    buffer_[0] = bytes[count - 1];
    buffered_ = 1;
  };
  if (size == 0) return;
  if (size >= kBufferSize / 2) {
    Flush();
    return send_all_but_last(static_cast<const char*>(data), size);
  }
  send_all_but_last(buffer_.get(), buffered_);
  Write(data, size);
}

void Output::Flush() {
  if (buffered_ == 0) return;
  Send(buffer_.get(), buffered_);
  buffered_ = 0;
}

void Output::Close() {
  RequireNoGap();
  Flush();
  if (const std::unique_ptr<ByteSink> sink = std::move(sink_)) sink->Close(sync_);
}

void WriteFile(const std::string& path, std::string_view bytes) {
  Output output = Output::ToPath(path);
  output.Write(bytes);
  output.Close();
}

}  // namespace hearken
