// The files of pretrained models.
#include <string>

#include "lexicon/token-file.h"
#include "model/pretrained/safetensors.h"
#include "model/pretrained/transformers-config.h"
#include "target.h"

namespace hearken::fuzz {
namespace {

void ReadTensors(const std::string& bytes) {
  const SafetensorsFile file(AsFile(bytes));
  for (const auto& [name, entry] : file.entries()) {
    const size_t count = file.ReadFloats(name, entry.shape).size();
    HEARKEN_CHECK(count * 2 <= bytes.size());
  }
}

// One object holds the settings of both the model and its feature extractor.
void ReadConfig(const std::string& bytes) {
  std::string path = AsFile(bytes);
  const ModelFolder folder{"model", [&](const std::string&) { return path; }, {}};
  HEARKEN_CHECK(TransformersConfig::Read(folder).encoder.frame_step() > 0);
}

std::string SmallTensors() {
  return FormatSafetensorsHeader({{"single", {"F32", {1, 2}, 0, 8}},
                                  {"half", {"F16", {2}, 8, 12}},
                                  {"brain", {"BF16", {2, 1, 1}, 12, 16}}}) +
         std::string(16, '0');
}

}  // namespace

Target Pretrained() {
  return {{ReadTensors, {SmallTensors()}},
          {ReadConfig,
           {Fixture("tiny-parakeet/config.json").insert(1, R"("feature_size": 128,)"),
            Fixture("tiny-mms/config.json")}},
          {[](const std::string& bytes) { ReadJsonTokens(AsFile(bytes), "fr"); },
           {Fixture("tiny-parakeet/tokenizer.json"), Fixture("tiny-mms/vocab.json")}}};
}

}  // namespace hearken::fuzz
