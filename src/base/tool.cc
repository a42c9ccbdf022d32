#include "base/tool.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>
#include <stdexcept>

#include "base/input-record.h"
#include "base/last-input.h"
#include "base/strings.h"

namespace hearken {
namespace {

constexpr int kBadData = 1;
constexpr int kBadUsage = 2;
constexpr int kBrokenPipe = 128 + SIGPIPE;

// Ends the tool successfully once --help has been answered.
struct HelpShown {};

bool IsOptional(std::string_view name) { return name.starts_with('['); }
bool Repeats(std::string_view name) { return name.ends_with("...") || name.ends_with("...]"); }

std::string Usage(std::span<const std::string_view> names) {
  std::string usage = ProgramName() + " [options]";
  for (const std::string_view name : names) {
    usage += IsOptional(name) ? fmt::format(" [<{}>]", name.substr(1, name.size() - 2))
                              : fmt::format(" <{}>", name);
  }
  return usage;
}

void FlushStdout() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  if (errno == EPIPE) throw BrokenPipe();
  throw Error("cannot write to standard output: {}", SystemMessage(errno));
}

std::string OutOfMemory() {
  constexpr std::string_view kRemedy = "use smaller batches, a narrower beam or fewer jobs";
  if (LastInputName().empty()) return fmt::format("out of memory; {}", kRemedy);
  return fmt::format("out of memory after reading from {}; if that is not too large, {}",
                     LastInputName(), kRemedy);
}

int Fail(std::string_view message, int status) {
  LogMessage("error: ", message);
  return status;
}

}  // namespace

void CommandLine::Describe(std::string_view description, std::string_view example) {
  description_ = description;
  example_ = example;
}

void CommandLine::AcceptScriptOptions(
    std::vector<std::pair<std::string, std::string>> short_names) {
  script_options_ = true;
  short_names_ = std::move(short_names);
}

std::vector<std::string> CommandLine::ParseList(std::span<const std::string_view> names) {
  Add("config", &config_, "File of options, one on each line; the command line overrides it.");
  Add("verbose", &verbose_,
      "How much detail to log: 0 for the usual messages, and 1 or 2 for more.");
  Add("print-args", &print_args_, "Echo the command line to standard error.");

  std::vector<std::string> settings;
  std::vector<std::string> arguments;
  bool options_ended = false;
  for (size_t i = 0; i < words_.size(); ++i) {
    std::string word = words_[i];
    if (script_options_ && !options_ended) {
      for (const auto& [short_name, name] : short_names_) {
        if (word == short_name) word = name;
      }
      if (word.starts_with("--") && NeedsValue(word.substr(2)) && i + 1 < words_.size()) {
        word += '=' + words_[++i];
      }
    }
    if (!options_ended && (word == "--help" || word == "--help=true" || word == "-h")) {
      fmt::print("{}\n\nUsage:   {}\nExample: {}\n\nOptions, with their defaults:\n{}",
                 description_, Usage(names), example_, Help());
      FlushStdout();
      throw HelpShown();
    }
    if (!options_ended && word == "--") {
      options_ended = true;
    } else {
      (!options_ended && word.starts_with("--") ? settings : arguments).push_back(word);
    }
  }
  constexpr std::string_view kConfig = "--config=";
  for (const std::string& setting : settings) {
    if (setting.starts_with(kConfig) && setting != kConfig) {
      ReadConfig(setting.substr(kConfig.size()));
    }
  }
  if (!config_.empty()) {
    throw UsageError("an option file cannot name another; give --config twice instead");
  }
  for (const std::string& setting : settings) Set(setting);
  SetVerbosity(verbose_);
  if (print_args_) {
    std::string echo = ProgramName();
    for (const std::string& word : words_) echo += ' ' + ShellQuote(word);
    LogBareLine(echo);
  }

  const size_t fewest = names.size() - std::count_if(names.begin(), names.end(), IsOptional);
  const bool unbounded = std::any_of(names.begin(), names.end(), Repeats);
  if (arguments.size() < fewest || (!unbounded && arguments.size() > names.size())) {
    throw UsageError("too {} arguments ({}); usage: {}; --help has an example",
                     arguments.size() < fewest ? "few" : "many", arguments.size(), Usage(names));
  }
  return arguments;
}

int RunTool(int argc, char** argv, void (*body)(CommandLine&)) {
  const std::string_view path = argv[0];
  SetProgramName(path.substr(path.rfind('/') + 1));
  // Writes then fail with EPIPE, and unfinished outputs are cleaned up on the way out.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the limit on file sizes then fails with EFBIG.
  StartRecordingInputs();
  try {
    CommandLine command_line(std::vector<std::string>(argv + 1, argv + argc));
    body(command_line);
    FlushStdout();
    return 0;
  } catch (const HelpShown&) {
    return 0;
  } catch (const BrokenPipe&) {
    return kBrokenPipe;
  } catch (const UsageError& error) {
    return Fail(error.what(), kBadUsage);
  } catch (const std::bad_alloc&) {
    return Fail(OutOfMemory(), kBadData);
  } catch (const std::logic_error& error) {
    return Fail(fmt::format("{}; this is a bug in Hearken, please report it", error.what()),
                kBadData);
  } catch (const std::exception& error) {
    return Fail(error.what(), kBadData);
  }
}

}  // namespace hearken
