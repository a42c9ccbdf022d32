#include "table/table-stream.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/descriptor.h"
#include "io/file-name.h"
#include "io/text-encoding.h"
#include "table/encoding.h"
#include "table/key-checker.h"
#include "table/script-file.h"

namespace hearken {
namespace {

// Like WithContext, but describes the entry only on failure.
template <typename Action>
void ForEntry(const std::string& name, const AnyEntry& entry, const Action& action) {
  try {
    action();
  } catch (Error& error) {
    error.AddContext(DescribeEntry(name, entry.line_number, entry.key));
    throw;
  }
}

bool IsControl(char c) { return static_cast<unsigned char>(c) < ' '; }

class ArchiveStream : public TableStream {
 public:
  ArchiveStream(const ReadSpecifier& specifier, ValueType type)
      : input_(specifier.name),
        name_(input_.name()),
        type_(std::move(type)),
        permissive_(specifier.permissive) {}

  const std::string& name() const override { return name_; }

  bool Next(AnyEntry& entry) override {
    if (ended_) return false;
    try {
      ended_ = !ReadEntry(entry);
    } catch (const Error& error) {
      if (!permissive_) throw;
      LogWarning("skipping the rest of the archive: {}", error.what());
      ended_ = true;
    }
    if (!ended_) ForEntry(name_, entry, [&] { keys_.Check(entry.key); });
    return !ended_;
  }

 private:
  bool ReadEntry(AnyEntry& entry) {
    if (!std::exchange(started_, true)) {
      input_.DecodeByMark();
      input_.CountLines(true);
    }
    if (!ReadKey(entry)) {
      input_.Close();
      return false;
    }
    ForEntry(name_, entry, [&] {
      if (input_.Peek() == ' ' || input_.Peek() == '\t') input_.Skip(1);
      if (has_lines_ && StartsBinary()) {
        has_lines_ = false;
        input_.CountLines(false);
        entry.line_number = 0;
      }
      const std::string location = last_key_.empty() ? PeekLocation() : "";
      try {
        entry.value = type_.read(input_);
      } catch (const Error&) {
        if (location.empty()) throw;
        throw Error("found '{}', so this is a list of files, not an archive; read it with scp:",
                    Printable(location));
      }
    });
    last_key_ = entry.key;
    return true;
  }

  // The rest of the line, if it looks as an scp file's does.
  std::string PeekLocation() {
    const std::string_view ahead = input_.PeekSome();
    const std::string_view rest = Trim(ahead.substr(0, ahead.find_first_of("\r\n")));
    if (!has_lines_ || rest.starts_with('[') || std::ranges::any_of(rest, IsControl)) return "";
    const bool is_path = std::ranges::none_of(rest, IsSpace) && !ParseNumber<double>(rest) &&
                         rest.find_first_of("/.") != std::string_view::npos;
    return is_path || rest.ends_with('|') || name_.ends_with(".scp") ? std::string(rest) : "";
  }

  // Kaldi's binary mark, OpenFst's magic number or WAV audio.
  bool StartsBinary() {
    switch (input_.Peek()) {
      case 0:
        return true;
      case 0xD6:
        return input_.PeekBytes(2) == "\xD6\xFD";
      case 'R':
        return input_.PeekBytes(4) == "RIFF";
      default:
        return false;
    }
  }

  bool ReadKey(AnyEntry& entry) {
    do {
      if (PeekAfterSpace(input_) == Input::kEnd) return false;
      entry.line_number = has_lines_ ? input_.LineNumber() : 0;
      try {
        std::string spill;
        entry.key = WithoutByteOrderMark(ReadWord(input_, spill));
        // DOS programs end a file with Control-Z.
        if (entry.key == "\x1A" && PeekAfterSpace(input_) == Input::kEnd) return false;
        RequireKey(entry.key);
      } catch (Error& error) {
        error.AddContext(has_lines_ ? fmt::format("{}:{}", name_, entry.line_number)
                                    : fmt::format("{}: after utterance {}", name_, last_key_));
        throw;
      }
    } while (entry.key.empty());
    return true;
  }

  void RequireKey(const std::string& key) const {
    if (std::any_of(key.begin(), key.end(), IsControl) || key == "[") {
      throw Error("expected a key but found '{}'; {}", Printable(key),
                  last_key_.empty() ? "this is not an archive" : "the archive is damaged");
    }
    RequireUtf8(key);
  }

  Input input_;
  std::string name_;
  ValueType type_;
  KeyChecker keys_;
  bool permissive_;
  bool started_ = false;
  bool ended_ = false;
  bool has_lines_ = true;  // No entry so far was binary.
  std::string last_key_;
};

class ScriptStream : public TableStream {
 public:
  ScriptStream(const ReadSpecifier& specifier, ValueType type)
      : lines_(OpenScript(specifier.name)),
        name_(lines_.name()),
        locations_(std::move(type)),
        permissive_(specifier.permissive) {}

  const std::string& name() const override { return name_; }

  bool Next(AnyEntry& entry) override {
    while (lines_.Next()) {
      ScriptEntry line = ParseScriptLine(lines_);
      entry.key = std::move(line.key);
      entry.line_number = line.line_number;
      ForEntry(name_, entry, [&] { keys_.Check(entry.key); });
      try {
        ForEntry(name_, entry, [&] { entry.value = locations_.Read(line.location); });
        return true;
      } catch (const Error& error) {
        if (!permissive_) throw;
        LogWarning("skipping {}", error.what());
        ++skipped_;
      }
    }
    if (const int64_t count = std::exchange(skipped_, 0); count > 0) {
      LogWarning("{}: skipped {}", name_, Counted(count, "unreadable entry", "unreadable entries"));
    }
    return false;
  }

 private:
  LineReader lines_;
  std::string name_;
  LocationReader locations_;
  KeyChecker keys_;
  bool permissive_;
  int64_t skipped_ = 0;
};

// Reads one entry ahead of its caller, on a thread of its own.
class BackgroundStream : public TableStream {
 public:
  explicit BackgroundStream(std::unique_ptr<TableStream> stream)
      : stream_(std::move(stream)), thread_([this] { ReadAhead(); }) {}

  ~BackgroundStream() override {
    Change([&] { stopping_ = true; });
    thread_.join();
  }

  const std::string& name() const override { return stream_->name(); }

  bool Next(AnyEntry& entry) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ready_ || ended_; });
    if (!ready_) {
      if (failure_) std::rethrow_exception(failure_);
      return false;
    }
    entry = *std::exchange(ready_, std::nullopt);
    changed_.notify_all();
    return true;
  }

 private:
  template <typename Action>
  void Change(const Action& action) {
    const std::lock_guard lock(mutex_);
    action();
    changed_.notify_all();
  }

  void ReadAhead() {
    InterruptReadsWhen(&stopping_);
    try {
      for (AnyEntry entry; !stopping_ && stream_->Next(entry);) {
        Change([&] { ready_ = std::exchange(entry, {}); });
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !ready_ || stopping_; });
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    Change([&] { ended_ = true; });
  }

  std::unique_ptr<TableStream> stream_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<AnyEntry> ready_;
  std::exception_ptr failure_;  // Read only after ended_.
  bool ended_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

// Where the "[rows,columns]" that ends `location` starts, or npos.
size_t FindRange(std::string_view location) {
  if (!location.ends_with(']')) return std::string_view::npos;
  const size_t start = location.find_last_not_of("0123456789:,-", location.size() - 2);
  return start != std::string_view::npos && location[start] == '[' ? start : std::string_view::npos;
}

}  // namespace

std::string DescribeEntry(std::string_view name, int64_t line_number, std::string_view key) {
  if (line_number == 0) return fmt::format("{}: utterance {}", name, key);
  return fmt::format("{}:{}: utterance {}", name, line_number, key);
}

std::unique_ptr<TableStream> TableStream::Open(const ReadSpecifier& specifier, ValueType type) {
  std::unique_ptr<TableStream> stream;
  if (specifier.is_script) {
    stream = std::make_unique<ScriptStream>(specifier, std::move(type));
  } else {
    stream = std::make_unique<ArchiveStream>(specifier, std::move(type));
  }
  if (!specifier.background) return stream;
  return std::make_unique<BackgroundStream>(std::move(stream));
}

AnyValue LocationReader::Read(std::string_view location) {
  const size_t start = type_.select != nullptr ? FindRange(location) : std::string_view::npos;
  std::string name(location.substr(0, start));
  if (start == std::string_view::npos) return ReadWhole(name);
  if (!whole_ || name != whole_name_) {
    whole_ = ReadWhole(name);
    whole_name_ = std::move(name);
  }
  return type_.select(whole_.get(), location.substr(start + 1, location.size() - start - 2));
}

AnyValue LocationReader::ReadWhole(const std::string& name) {
  const FileName parts = FileName::ForInput(name);
  RequireAllowedInScript(parts);
  if (!parts.offset) {
    Input input(name);
    AnyValue value = parts.kind == FileName::Kind::kCommand
                         ? type_.read(input)
                         : WithContext(input.name(), [&] { return type_.read(input); });
    input.Close();
    return value;
  }
  if (!archive_ || archive_->name() != parts.text) archive_ = Input::FromPath(parts.text);
  archive_->Seek(*parts.offset);
  try {
    return type_.read(*archive_);
  } catch (const Error& error) {
    throw Error("{}: {} (if the archive has changed, its index is out of date)", name,
                error.what());
  }
}

}  // namespace hearken
