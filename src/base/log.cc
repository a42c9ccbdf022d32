#include "base/log.h"

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/quiet-scope.h"

namespace hearken {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

std::atomic<int> verbosity = 0;
std::atomic<bool> status_shown = false;
std::FILE* log_copy = nullptr;
std::atomic<QuietLog> quiet_log = nullptr;
thread_local int quiet_scopes = 0;

std::string& MutableProgramName() {
  static std::string name = "hearken";
  return name;
}

void WriteToStderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void SetQuietLog(QuietLog log) { quiet_log = log; }

QuietScope::QuietScope() { ++quiet_scopes; }
QuietScope::~QuietScope() { --quiet_scopes; }

void SetProgramName(std::string_view name) { MutableProgramName() = name; }
const std::string& ProgramName() { return MutableProgramName(); }

void SetVerbosity(int level) { verbosity = level; }
int Verbosity() { return verbosity; }

void CopyLogTo(const std::string& path) {
  log_copy = std::fopen(path.c_str(), "ae");
  if (log_copy == nullptr) throw Error("cannot write the log {}: {}", path, SystemMessage(errno));
}

void LogMessage(std::string_view severity, std::string_view text) {
  if (const QuietLog log = quiet_log; log != nullptr && quiet_scopes > 0)
    log(!severity.empty(), text);
  LogBareLine(fmt::format("{}: {}{}", ProgramName(), severity, text));
}

void LogBareLine(std::string_view text) {
  if (quiet_scopes > 0) return;
  WriteToStderr(fmt::format("{}{}\n", status_shown.exchange(false) ? kClearLine : "", text));
  if (log_copy == nullptr) return;
  std::fputs(fmt::format("{}\n", text).c_str(), log_copy);
  std::fflush(log_copy);
}

void ShowStatus(std::string_view text) {
  if (quiet_scopes > 0) return;
  const bool was_shown = status_shown.exchange(!text.empty());
  if (was_shown || !text.empty()) WriteToStderr(fmt::format("{}{}", kClearLine, text));
}

}  // namespace hearken
