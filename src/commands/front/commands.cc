#include "commands/front/commands.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>

#include "base/build-info.h"
#include "base/error.h"
#include "base/installation.h"
#include "base/strings.h"
#include "base/thread-pool.h"
#include "commands/front/locate.h"
#include "io/input.h"

namespace hearken {
namespace {

constexpr std::string_view kCommandPrefix = "hearken-";

std::string Summary(const BuiltTool& tool) {
  const std::string help =
      Input(fmt::format("{} --help 2>/dev/null || true |", ShellQuote(tool.Path()))).ReadAll();
  return help.empty() ? "(does not run; `hearken doctor` says why)"
                      : help.substr(0, help.find('\n'));
}

UsageError UnknownWord(std::string_view word, const std::vector<BuiltTool>& tools) {
  constexpr size_t kShortestHint = 3;
  std::string similar;
  for (const BuiltTool& tool : tools) {
    if (word.size() < kShortestHint || tool.word().find(word) == std::string::npos) continue;
    similar += (similar.empty() ? " (similar: " : ", ") + tool.word();
  }
  return UsageError("'{}' is no command or tool{}; `hearken help` lists them", Printable(word),
                    similar.empty() ? "" : similar + ')');
}

// Returns only on failure, with its cause.
std::string Execute(const std::string& path, std::string name, std::vector<std::string> arguments) {
  std::vector<char*> words{name.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(path.c_str(), words.data());
  return SystemMessage(errno);
}

[[noreturn]] void RunScript(std::string_view folder, std::string_view word,
                            std::vector<std::string> arguments) {
  const std::string place = LocatePart(folder);
  const std::string path = place + std::string(word.substr(folder.size()));
  const std::string cause = Execute(path, path, std::move(arguments));
  throw UsageError("cannot run {}: {}; the scripts are in {}", Printable(word), cause, place);
}

}  // namespace

bool BuiltTool::is_command() const { return name.starts_with(kCommandPrefix); }

std::string BuiltTool::word() const {
  return name.substr(is_command() ? kCommandPrefix.size() : 0);
}

std::string BuiltTool::Path() const { return ProgramDirectory() + '/' + name; }

std::vector<BuiltTool> ListBuiltTools() {
  std::vector<BuiltTool> tools;
  for (const std::string_view entry : SplitWords(BuiltTools())) {
    const std::vector<std::string_view> parts = Split(entry, '/');
    if (parts[1] != "hearken") tools.push_back({std::string(parts[0]), std::string(parts[1])});
  }
  return tools;
}

std::string DescribeTools() {
  std::vector<BuiltTool> tools = ListBuiltTools();
  std::ranges::stable_sort(tools, std::greater(), &BuiltTool::is_command);
  std::vector<std::string> summaries(tools.size());
  ThreadPool().ParallelFor(static_cast<int>(tools.size()),
                           [&](int index, int) { summaries[index] = Summary(tools[index]); });
  size_t width = 0;
  for (const BuiltTool& tool : tools) width = std::max(width, tool.word().size());

  std::string text;
  std::string last_heading;
  for (size_t i = 0; i < tools.size(); ++i) {
    const std::string heading = tools[i].is_command() ? "Commands" : "Tools: " + tools[i].area;
    if (std::exchange(last_heading, heading) != heading) text += '\n' + heading + '\n';
    text += fmt::format("  {:<{}}  {}\n", tools[i].word(), width, summaries[i]);
  }
  return text;
}

void RunCommand(std::string_view word, std::vector<std::string> arguments) {
  const std::string_view folder = word.substr(0, word.find('/'));
  if (folder != word && (folder == "steps" || folder == "utils" || folder == "egs")) {
    RunScript(folder, word, std::move(arguments));
  }
  const std::vector<BuiltTool> tools = ListBuiltTools();
  const auto tool = std::ranges::find(tools, word, &BuiltTool::word);
  if (tool == tools.end()) throw UnknownWord(word, tools);

  // A program's messages and usage begin with this name.
  const std::string name = tool->is_command() ? "hearken " + tool->word() : tool->name;
  const std::string path = tool->Path();
  const std::string cause = Execute(path, name, std::move(arguments));
  throw Error("cannot run {}: {}; build it with {}", path, cause, MakeCommand());
}

}  // namespace hearken
