#include "target.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <stdexcept>

#include "io/command.h"
#include "io/gzip.h"

namespace hearken {

// These are linked in place of io/command.cc, so that no input can start a program.
std::unique_ptr<ByteSource> ReadFromCommand(const std::string& /*command*/) {
  throw Error("the fuzzer runs no command");
}
std::unique_ptr<ByteSink> WriteToCommand(const std::string& /*command*/) {
  throw Error("the fuzzer runs no command");
}

namespace fuzz {

const std::string& AsFile(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  static const std::string path = fmt::format("/dev/fd/{}", file);
  HEARKEN_CHECK(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
                ftruncate(file, std::ssize(bytes)) == 0);
  return path;
}

std::string Fixture(std::string_view name) {
  return Input::FromPath(fmt::format("tests/fixtures/{}", name)).ReadAll();
}

std::string Gzipped(std::string_view bytes) {
  struct StringSink : ByteSink {
    explicit StringSink(std::string& bytes) : bytes(bytes) {}
    void Write(const void* data, size_t size) override {
      bytes.append(static_cast<const char*>(data), size);
    }
    void Close(bool /*sync*/) override {}
    std::string& bytes;
  };
  std::string compressed;
  const std::unique_ptr<ByteSink> sink = Deflate(std::make_unique<StringSink>(compressed));
  sink->Write(bytes.data(), bytes.size());
  sink->Close(false);
  return compressed;
}

std::string AsUtf16(std::string_view ascii) {
  std::string text = "\xFF\xFE";
  for (const char c : ascii) text += {c, '\0'};
  return text;
}

void MustSucceed(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

std::string Written(const std::function<void(Output&)>& write) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  write(output);
  output.Close();
  return bytes;
}

}  // namespace fuzz
}  // namespace hearken
