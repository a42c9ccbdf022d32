#include "commands/train/training-sources.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/input-record.h"
#include "commands/train/work-directory.h"
#include "io/files.h"
#include "text/language.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

std::unique_ptr<StoredModel> LoadInitialModel(const std::string& directory) {
  if (directory.empty()) return nullptr;
  auto model = std::make_unique<StoredModel>(directory);
  if (model->acoustic.network.is_quantized()) {
    throw Error("{} is quantised, so it cannot be trained; name a model packed without --int8",
                directory);
  }
  const NetInputOptions& input = model->acoustic.frontend.input.options;
  if (input.left_context != 0 || input.deltas_after != InputStep::kNormalize) {
    throw Error("{} stacks its frames as Eesen does; go on training it with Eesen's scripts",
                directory);
  }
  return model;
}

// The rules that stand where no option was given.
TextRules FindStoredRules(const StoredModel* init, const std::string& init_dir,
                          const std::string& model_dir) {
  AllowRewrite(model_dir + "/text.conf");
  if (FileExists(PathsIn(WorkDirectory(model_dir)).model_dir + "/checkpoint")) {
    if (const std::optional<TextRules> own = TextRules::Read(model_dir)) return *own;
  }
  if (init == nullptr) return {};
  TextRules rules = init->graph.FindRules();
  rules.is_model_word = {};  // The new model's rules must hold without the old one's words.
  if (rules.letter_case == CaseRule::kKeep && !TextRules::Read(init_dir))
    rules.letter_case = CaseRule::kLower;
  return rules;
}

}  // namespace

TrainingSources::TrainingSources(const TrainCommandOptions& options, const Options& parsed,
                                 const std::string& model_dir)
    : init(LoadInitialModel(options.init)),
      lexicon(ReadPronunciations(options.lexicon)),
      rules(options.rules.Over(FindStoredRules(init.get(), options.init, model_dir), parsed)) {
  if (init) {
    const Pronouncer pronouncer(init->graph, FindModelLexicon(options.init),
                                CanonicalLanguage(rules.language));
    init_has_letters = pronouncer.units_spell();
    if (!init_has_letters) AddPronunciationsOf(pronouncer, init->graph.tokens(), lexicon);
  }
  // A lexicon's Chinese or Thai words are not cut any further.
  std::set<std::string, std::less<>> unspaced;
  for (const auto& [word, units] : lexicon) {
    if (HasUnspacedScript(word)) unspaced.insert(word);
  }
  if (unspaced.empty()) return;
  rules.is_model_word = [unspaced = std::move(unspaced)](std::string_view word) {
    return unspaced.contains(word);
  };
}

void BlendLabelCounts(const std::vector<float>& old_counts, std::span<const int32_t> sources,
                      std::vector<float>& counts) {
  constexpr float kMostOldLabels = 10000;
  const float total = std::accumulate(old_counts.begin(), old_counts.end(), 0.0F);
  const float own_blanks = counts[0];
  for (size_t unit = 0; unit < sources.size(); ++unit) {
    if (sources[unit] < 0) continue;
    // A unit that only the older corpus had would otherwise seem so rare as to win every frame.
    const float as_common = counts[unit] > 1 ? 0 : own_blanks / std::max(old_counts[0], 1.0F);
    counts[unit] +=
        old_counts[sources[unit]] * (as_common + std::min(1.0F, kMostOldLabels / total));
  }
}

}  // namespace hearken
