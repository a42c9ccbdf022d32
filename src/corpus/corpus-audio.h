#pragma once
#include <string>
#include <vector>

#include "audio/audio-file.h"
#include "base/thread-pool.h"
#include "corpus/speech-corpus.h"

namespace hearken {

// Reads utterances' audio. It keeps the last recording open, and seeks its segments. Errors name
// the file.
class UtteranceReader {
 public:
  // `raw` is the format of audio that has no header.
  explicit UtteranceReader(std::optional<PcmFormat> raw = {}) : raw_(raw) {}

  // Starts on the utterance, as one channel at `rate`; 0 for the recording's own.
  void Open(const CorpusUtterance& utterance, int rate);

  // The next samples; none only at the end.
  std::vector<float> Next();
  std::vector<float> ReadRest();

  // Of the open utterance. The last is known at its end.
  int file_rate() const { return file_rate_; }
  bool is_rounded() const { return stream_ && stream_->is_rounded(); }
  double expected_seconds() const { return stream_ ? stream_->expected_seconds() : 0; }
  bool cut_short() const { return cut_short_; }

  // A whole utterance, at the recording's own rate.
  Audio Read(const CorpusUtterance& utterance);

 private:
  template <typename Action>
  auto OnFile(const Action& action);

  std::optional<PcmFormat> raw_;
  std::string name_;
  std::unique_ptr<AudioFile> file_;
  bool can_seek_ = false;
  std::unique_ptr<MonoStream> stream_;
  int file_rate_ = 0;
  bool cut_short_ = false;
};

std::vector<UtteranceReader> MakeReaders(int count, const std::optional<PcmFormat>& raw);

struct AudioFacts {
  int sample_rate = 0;
  double seconds = 0;
  uint64_t hash = 0;  // Of the samples.
};

// Decodes all the audio. What is unreadable, empty, silent or a copy of another utterance's moves
// to the corpus's problems. Returns the facts of each utterance that stays.
std::vector<AudioFacts> SurveyAudio(SpeechCorpus& corpus, ThreadPool& pool,
                                    const std::optional<PcmFormat>& raw = {});

}  // namespace hearken
