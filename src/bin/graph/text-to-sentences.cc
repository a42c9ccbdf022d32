#include <fmt/format.h>

#include <unordered_set>

#include "base/strings.h"
#include "base/tool.h"
#include "io/line-reader.h"
#include "io/output.h"
#include "text/transcripts.h"

namespace hearken {
namespace {

template <typename Words>
std::string Line(const Words& words) {
  return fmt::format("{}\n", fmt::join(words, " "));
}

void Run(CommandLine& cli) {
  cli.Describe(
      "Gather text for a language model: transcripts without their keys, a sentence on each line.",
      "text-to-sentences --held-out=data/test/text data/train/text sentences.txt");
  std::string extra_name;
  std::string held_out_name;
  cli.Add("extra-text", &extra_name,
          "A file of further sentences to append, one on each line, with no keys.");
  cli.Add(
      "held-out", &held_out_name,
      "A file of \"key word...\" transcripts, such as a test set's, whose sentences are left out.");
  const auto [text_name, out] = cli.Parse("text", "sentences-out");

  std::unordered_set<std::string> held_out;
  if (!held_out_name.empty()) {
    for (const auto& [key, words] : OpenTranscripts(held_out_name)) held_out.insert(Line(words));
  }
  Output output(out);
  int64_t left_out = 0;
  const auto write = [&](const std::string& line) {
    if (held_out.contains(line)) {
      ++left_out;
    } else {
      output.Write(line);
    }
  };
  for (const auto& [key, words] : OpenTranscripts(text_name)) {
    if (!words.empty()) write(Line(words));
  }
  if (!extra_name.empty()) {
    for (LineReader extra(extra_name); extra.Next();) write(Line(SplitText(extra.line())));
  }
  output.Close();
  if (left_out > 0) LogInfo("sentences left out because {} has them: {}", held_out_name, left_out);
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) { return hearken::RunTool(argc, argv, hearken::Run); }
