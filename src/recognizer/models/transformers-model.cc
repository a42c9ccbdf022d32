#include "recognizer/models/transformers-model.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/quiet-scope.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/input.h"
#include "lexicon/token-file.h"
#include "model/pretrained/json-settings.h"
#include "recognizer/graphs/graph-build.h"
#include "recognizer/models/model-directory.h"
#include "text/language.h"

namespace hearken {
namespace {

// Newer tokenizers list the tokens that they add only here.
void AppendAddedTokens(const JsonSettings& tokenizer, std::vector<std::string>& names) {
  const JsonSettings added = tokenizer.Object("added_tokens_decoder");
  for (std::string id; added.Has((id = std::to_string(names.size())).c_str());) {
    const std::string name = added.Text(id.c_str(), "");
    if (std::ranges::count(names, name) > 0 || std::ranges::any_of(name, IsSpace)) return;
    names.push_back(name);
  }
}

// Renames the tokens that TokenList would otherwise take for the bounds of words.
void MarkDelimiter(const std::string& delimiter, std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, delimiter);
  if (found == names.end()) return;
  const bool has_pieces = std::ranges::any_of(names, [](const std::string& name) {
    return name.starts_with(kWordStartMark) && name != kWordStartMark;
  });
  if (has_pieces) return;
  for (size_t column = 0; column < names.size(); ++column) {
    std::string& name = names[column];
    if (name == delimiter) continue;
    if (name == kSpaceToken) name = "<0x20>";
    if (name == kWordStartMark) name = NameUnusedToken(static_cast<int64_t>(column));
  }
  if (delimiter != "|") *found = kSpaceToken;
}

void LowerLetters(std::vector<std::string>& names) {
  for (std::string& name : names) {
    if (name.starts_with('<') || name.starts_with('[')) continue;
    std::string lower = ToCase(name, LetterCase::kLower);
    if (lower != name && std::ranges::count(names, lower) == 0) name = std::move(lower);
  }
}

// The values, single or in a list, of the keys that start so in the model card's front matter.
std::vector<std::string> ReadCardValues(const ModelFolder& folder, std::string_view key) {
  std::vector<std::string> values;
  const std::string card = folder.fetch("README.md");
  if (card.empty()) return values;
  Input input = Input::FromPath(card);
  std::string text;  // With its indentation, which tells the keys of other objects.
  if (!input.ReadTypedLine(text) || !Trim(text).ends_with("---")) return values;
  bool is_list = false;
  while (input.ReadTypedLine(text) && Trim(text) != "---") {
    const std::string_view line = text;
    const bool is_item = is_list && Trim(line).starts_with('-');
    if (!is_item && !line.starts_with(key)) {
      is_list = false;
      continue;
    }
    const std::string_view value = Trim(line.substr(line.find(is_item ? '-' : ':') + 1));
    is_list = is_item || value.empty();
    if (!value.empty()) values.push_back(Printable(value, 200));
  }
  return values;
}

}  // namespace

TransformersModel::TransformersModel(ModelFolder folder, std::string adapter)
    : folder_(std::move(folder)),
      adapter_(std::move(adapter)),
      config_(TransformersConfig::Read(folder_)),
      tokens_(ReadTokens()) {}

std::string TransformersModel::FindAdapter(const ModelFolder& folder, const std::string& language) {
  if (TransformersConfig::Read(folder).encoder.wav2vec2.adapter == 0) return "";
  std::string code = FindVocabularyLanguage(folder.Require("vocab.json"), language);
  if (code.find_first_of(std::string("/\0", 2)) != std::string::npos)
    throw Error("{} names a language '{}', which cannot be part of a file's name", folder.name,
                Printable(code));
  return code;
}

// Settles the number of outputs and the blank too.
TokenList TransformersModel::ReadTokens() {
  EncoderConfig& encoder = config_.encoder;
  const JsonSettings tokenizer(folder_.fetch("tokenizer_config.json"));
  const bool has_pieces = encoder.architecture == Architecture::kFastConformer;
  if (!has_pieces) folder_.fetch("added_tokens.json");  // It is read with its neighbour.
  const std::string path = folder_.Require(has_pieces ? "tokenizer.json" : "vocab.json");
  std::vector<std::string> names =
      ReadJsonTokens(path, adapter_.empty() ? tokenizer.Text("target_lang", "") : adapter_);
  AppendAddedTokens(tokenizer, names);
  if (!adapter_.empty()) encoder.outputs = CountAdapterOutputs(folder_, adapter_);
  // A tokenizer adds <s> and </s> as it is loaded, whether or not the model has outputs for them.
  if (std::ssize(names) + 2 < encoder.outputs) {
    throw Error(
        "{} lists {} tokens, but the model has {} outputs; use the tokenizer that it was trained "
        "with",
        path, names.size(), encoder.outputs);
  }
  WithContext(folder_.name, [&] { encoder.Check(); });
  names.resize(encoder.outputs);
  for (int column = 0; column < encoder.outputs; ++column) {
    if (names[column].empty()) names[column] = NameUnusedToken(column);
  }

  // transformers decodes with the tokenizer's pad token as the blank.
  const JsonSettings special(folder_.fetch("special_tokens_map.json"));
  const auto pad =
      std::ranges::find(names, tokenizer.Text("pad_token", special.Text("pad_token", "<pad>")));
  if (pad != names.end()) encoder.blank = static_cast<int>(pad - names.begin());
  if (!has_pieces) {
    MarkDelimiter(tokenizer.Text("word_delimiter_token", "|"), names);
    if (tokenizer.Flag("do_lower_case", false)) LowerLetters(names);
  }
  return WithContext(
      path, [&] { return TokenList::FromNames(std::move(names), std::to_string(encoder.blank)); });
}

std::string TransformersModel::FindLicence(const ModelFolder& folder) {
  return fmt::format("{}", fmt::join(ReadCardValues(folder, "license"), ", "));
}

std::string TransformersModel::FindLanguage() const {
  const std::vector<std::string> listed =
      adapter_.empty() ? ReadCardValues(folder_, "language") : std::vector{adapter_};
  try {
    return listed.size() == 1 ? CanonicalLanguage(listed[0]) : "";
  } catch (const Error&) {  // A card may say anything.
    return "";
  }
}

PretrainedModel TransformersModel::Open(Precision precision) const {
  return {config_.encoder,
          precision,
          {std::make_shared<PretrainedCheckpoint>(folder_, config_, adapter_), nullptr}};
}

void TransformersModel::WriteDirectory(const std::string& directory, Precision precision) const {
  // wav2vec2 is far surer than this of any speech, and often less sure of music. Parakeet finds few
  // words in music, and is unsure of whole sentences that it hears rightly among other voices.
  const float speech_threshold = config_.encoder.architecture == Architecture::kWav2Vec2 ? 5 : 0;
  MakeDirectories(directory);
  FileGroup group;
  {
    const QuietScope quiet;
    GraphBuildOptions graph;
    graph.lexicon_free = true;
    InheritedSettings settings;
    settings.weights.language = FindLanguage();
    settings.weights.calibration.speech_threshold = speech_threshold;
    BuildGraphDirectory(graph, tokens_, ModelGraphPath(directory), settings);
  }
  tokens_.WriteToDirectory(directory);
  PretrainedModel{config_.encoder, precision}.WriteConfig(directory);
  group.Commit(directory + "/model.conf");
}

}  // namespace hearken
