#pragma once
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "api/worker-pool.h"
#include "audio/pcm.h"
#include "live/live-stream.h"

namespace hearken {

// Each is "--name=value".
using OptionList = std::vector<std::string>;

// The options of the search, with the two lists as text too. Reads `given` into `request`, and into
// whatever `options` already has.
void ParseSearchOptions(const OptionList& given, Options& options, SearchRequest& request);

// For a single call, whose own options cannot wait for a later use. Throws UsageError.
void RequireUse(const Options& parsed, const SearchSetup& setup);

// A caller's audio, which must last until the call returns.
struct Recording {
  std::variant<std::string, std::span<const float>, std::span<const int16_t>> source;  // Or a path.
  int rate = 0;  // Of samples. Floats run from -1 to 1.
};

// A model as both of the library's interfaces use it. Any number of threads may share it. The
// options of a call come on top of those that it was opened with.
class LibraryModel {
 public:
  // `may_change` is for the C interface: an option is accepted if a later call could give it a
  // use, as are those of streams and n-best lists.
  LibraryModel(const std::string& name, const OptionList& given, bool may_change);

  int sample_rate() const { return model_->acoustic().sample_rate(); }

  Transcript Transcribe(const Recording& recording, const OptionList& given = {});
  Transcript Align(const Recording& recording, const std::string& text, const OptionList& given);

  // `request` gets the stream's own, for ChangeSearch. The model must outlive the stream.
  std::unique_ptr<LiveStream> OpenStream(int rate, const OptionList& given,
                                         SearchRequest& request) const;
  void ChangeSearch(LiveStream& stream, const OptionList& given, SearchRequest& request) const;
  void CatchUp(std::span<LiveStream* const> streams);

 private:
  struct FileOptions {
    RawAudioOptions raw;
    int channel = -1;

    void Register(Options& options);
    void Check() const;
  };

  std::shared_ptr<const SearchSetup> SetUp(const OptionList& given, Options& options,
                                           SearchRequest& request) const;
  SampleSource Open(const Recording& recording, const FileOptions& file) const;

  struct Unload {
    void operator()(const SharedModel* model) const;
  };

  std::unique_ptr<const SharedModel, Unload> model_;
  int threads_ = 1;
  FileOptions file_;
  LiveOptions live_;
  SearchRequest request_;
  std::shared_ptr<const SearchSetup> setup_;
  WorkerPool<EncoderWorker> workers_;
};

}  // namespace hearken
