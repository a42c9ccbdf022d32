#include "recognizer/graph-directory.h"

#include "base/options.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/versioned-config.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 1;

std::string GraphPath(const std::string& directory) { return directory + "/graph.bin"; }

Options ListSettings(GraphSettings& settings) {
  Options options;
  options.Add("lexicon-free", &settings.lexicon_free, "");
  options.Add("lm-weight", &settings.lm_weight, "");
  options.Add("word-penalty", &settings.word_penalty, "");
  options.Add("unknown-words", &settings.unknown_words, "");
  options.Add("unknown-penalty", &settings.unknown_penalty, "");
  return options;
}

// As an extended file name, which must not be taken for a command.
std::string ExistingGraphName(const std::string& directory) {
  const std::string path = GraphPath(directory);
  if (FileExists(path)) return AsFileName(path);
  throw Error("{} is missing; {}", path,
              FileExists(directory + "/TLG.fst")
                  ? "a TLG.fst is for decode-faster and latgen-faster, so run hearken graph"
                  : "name a directory that hearken graph made");
}

}  // namespace

GraphSettings GraphSettings::Read(const std::string& directory) {
  GraphSettings settings;
  const std::string path = directory + "/graph.conf";
  ReadVersionedConfig(path, kFormatVersion, ListSettings(settings));
  if (!(settings.lm_weight > 0)) throw Error("{}: --lm-weight must be above 0", path);
  return settings;
}

void GraphSettings::Write(const std::string& directory) const {
  GraphSettings copy = *this;
  WriteVersionedConfig(directory + "/graph.conf", kFormatVersion, ListSettings(copy));
}

GraphDirectory::GraphDirectory(const std::string& directory)
    : graph_(ExistingGraphName(directory)),
      settings_(GraphSettings::Read(directory)),
      tokens_(TokenList::ReadFromDirectory(directory)) {
  bool agree = graph_.unit_count() == tokens_.size() - 1;
  for (int32_t unit = 1; agree && unit < tokens_.size(); ++unit) {
    agree = graph_.Unit(unit) == tokens_.UnitName(unit);
  }
  if (!agree) {
    throw Error(
        "{}: graph.bin was built for other tokens than tokens.txt has; run hearken graph "
        "again",
        directory);
  }
}

Output GraphDirectory::OpenGraphFile(const std::string& directory) {
  MakeDirectories(directory);
  return Output::ToPath(GraphPath(directory));
}

void GraphDirectory::Publish(const std::string& directory, const GraphSettings& settings,
                             const TokenList& tokens, Output& graph_file) {
  FileGroup group;
  tokens.WriteToDirectory(directory);
  settings.Write(directory);
  graph_file.Close();
  group.Commit(GraphPath(directory));
}

LetterCase GraphDirectory::FindLetterCase() const {
  CaseSurvey survey;
  for (int32_t word = 1; word < graph_.word_limit(); ++word) survey.Add(graph_.Word(word));
  return survey.result();
}

}  // namespace hearken
