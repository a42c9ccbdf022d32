#pragma once
#include <memory>
#include <optional>
#include <string>

#include "hub/hub-repository.h"
#include "recognizer/models/transformers-model.h"

namespace hearken {

inline constexpr std::string_view kAdapterOptionHelp =
    "For a pretrained model with an adapter for each language, as MMS has: the one to use, such as "
    "fr.";

struct AdapterChoice {
  std::string language = {};
  bool is_hint = false;  // The language has another use too, so a model need have no adapters.
};

// Whether the name is hf:OWNER/NAME, or a folder of transformers' that is not a model directory.
bool NeedsImport(const std::string& name);

// Such a model, and what Hearken's cache keeps of it: a model directory, whose weights are
// quantised when they are first needed. Several runs may use the cache at once.
class ModelImport {
 public:
  ModelImport(const std::string& name, const AdapterChoice& adapter);

  // The directory in the cache, which may still lack its weights.
  std::string Cache();
  // In int8 from the cache, and otherwise from the original weights.
  PretrainedModel Open(Precision precision, int threads);

  // For an encoder that was never fine-tuned, and so has features but no CTC output layer.
  std::optional<PretrainedModel> OpenIfHeadless() const;

  // Empty if it has no model card.
  std::string ReadCard() const;

  // A whole model directory, outside the cache.
  void WriteTo(const std::string& directory, Precision precision, int threads);

 private:
  const TransformersModel& Original();
  void Introduce();
  void ShowLicence() const;
  std::string MakeHome() const;

  std::shared_ptr<const HubRepository> hub_;
  ModelFolder folder_;
  std::string adapter_;
  std::string home_;     // In the cache: the folder of all the model's versions,
  std::string version_;  // and the name of this one.
  std::optional<TransformersModel> original_;
};

}  // namespace hearken
