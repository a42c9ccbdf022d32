#pragma once
#include <optional>
#include <string>

#include "table/table.h"

namespace hearken {

// Looks up a value for each utterance: under its speaker if there is an utt2spk table, and
// otherwise under its own key.
template <typename T>
class SpeakerTable {
 public:
  // `utt2spk_rspecifier` may be empty.
  SpeakerTable(const std::string& rspecifier, const std::string& utt2spk_rspecifier)
      : rspecifier_(rspecifier), utt2spk_rspecifier_(utt2spk_rspecifier), values_(rspecifier) {
    if (!utt2spk_rspecifier.empty()) speakers_.emplace(utt2spk_rspecifier);
  }

  // Null if there is none, and then `why_not` says which table lacks what. Valid until the next
  // call.
  const T* Find(const std::string& utterance, std::string& why_not) {
    const std::string* key = speakers_ ? speakers_->Find(utterance) : &utterance;
    if (key == nullptr) {
      why_not = fmt::format("it is not in {}", utt2spk_rspecifier_);
      return nullptr;
    }
    if (last_value_ == nullptr || *key != last_key_) {
      last_key_ = *key;
      last_value_ = values_.Find(last_key_);
    }
    if (last_value_ == nullptr) {
      why_not = speakers_ ? fmt::format("its speaker {} is not in {}", *key, rspecifier_)
                          : fmt::format("it is not in {}; a table of speakers needs --utt2spk",
                                        rspecifier_);
    }
    return last_value_;
  }

  void Close() {
    values_.Close();
    if (speakers_) speakers_->Close();
  }

 private:
  std::string rspecifier_;
  std::string utt2spk_rspecifier_;
  RandomAccessTableReader<T> values_;
  std::optional<RandomAccessTableReader<std::string>> speakers_;
  std::string last_key_;
  const T* last_value_ = nullptr;
};

}  // namespace hearken
