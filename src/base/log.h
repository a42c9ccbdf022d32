#pragma once
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

namespace hearken {

// Messages go to standard error as "<tool>: <text>", each in one write, so that the lines of
// threads and of a pipeline's tools never mix.
void SetProgramName(std::string_view name);
const std::string& ProgramName();

void SetVerbosity(int level);
int Verbosity();

// From now on, also appends each line to this file.
void CopyLogTo(const std::string& path);

// Writes "<tool>: <severity><text>".
void LogMessage(std::string_view severity, std::string_view text);

// Writes a line with no prefix, for the lines that scripts parse.
void LogBareLine(std::string_view text);

// Shows `text` on a terminal's last line until the next status or message; empty text clears it.
void ShowStatus(std::string_view text);

template <typename... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... args) {
  LogMessage("", fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... args) {
  LogMessage("warning: ", fmt::format(format, std::forward<Args>(args)...));
}

// Shown only with --verbose=<level> or more.
template <typename... Args>
void LogVerbose(int level, fmt::format_string<Args...> format, Args&&... args) {
  if (Verbosity() >= level) LogInfo(format, std::forward<Args>(args)...);
}

}  // namespace hearken
