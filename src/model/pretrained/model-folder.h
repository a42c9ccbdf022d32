#pragma once
#include <functional>
#include <string>

namespace hearken {

// The files of a model in Hugging Face's layout, wherever they are.
struct ModelFolder {
  std::string name;  // For messages.
  // The path of a file, which is fetched if need be; empty if the model has none.
  std::function<std::string(const std::string& file)> fetch;
  // Whether it has a file, which is not fetched.
  std::function<bool(const std::string& file)> has;
  // For a file that is missing.
  std::string remedy =
      "it needs all the files that save_pretrained writes for the model and its processor";

  static ModelFolder At(const std::string& directory);

  // Throws Error if there is none.
  std::string Require(const std::string& file) const;
};

}  // namespace hearken
