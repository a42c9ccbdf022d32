#include "base/tool.h"
#include "datadir/token-map.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Replace fields in lines of text as a map says, writing to standard output.\n"
        "Each line of the map is a field and then the words, if any, that replace it.",
        "apply-map --field=2- lexicon.txt data/train/text");
    cli.AcceptScriptOptions({{"-f", "--field"}});
    hearken::FieldMapOptions options;
    options.Register(cli);
    bool permissive = false;
    cli.Add("permissive", &permissive,
            "Keep a field that the map lacks; without this it is an error.");
    const auto [map, in] = cli.Parse("map", "[text]");
    hearken::ApplyTokenMap(map, in, options, permissive);
  });
}
