#include "base/tool.h"
#include "io/line-reader.h"
#include "io/output.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Print text files as trimmed UTF-8 lines with Unix ends, for programs such as awk.\n"
        "It reads what every tool does: UTF-16, byte-order marks, any line ending, gzip.\n"
        "Lines keep their numbers. The files are plain paths; - or none is standard input.",
        "copy-text data/train/text | cut -d ' ' -f 2-");
    const std::array<std::string_view, 1> names{"[file...]"};
    std::vector<std::string> paths = cli.ParseList(names);
    if (paths.empty()) paths.emplace_back("-");

    Output output("-");
    for (const std::string& path : paths) {
      int64_t written = 0;
      for (LineReader lines(path == "-" ? Input(path) : Input::FromPath(path)); lines.Next();) {
        while (++written < lines.line_number()) output.Put('\n');
        output.Write(lines.line());
        output.Put('\n');
      }
    }
    output.Close();
  });
}
