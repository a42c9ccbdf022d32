#include "hearken/hearken.h"

#include <malloc.h>

#include <algorithm>
#include <climits>
#include <functional>
#include <mutex>

#include "audio/resample.h"
#include "base/quiet-scope.h"
#include "base/thread-pool.h"
#include "corpus/corpus-audio.h"
#include "matrix/cpu/cpu-backend.h"
#include "recognizer/model-directory.h"
#include "recognizer/posteriors.h"
#include "recognizer/stream.h"

namespace hearken {
namespace {

// Runs `action` in silence on a new State, whose `error` gets what it throws. Null if memory is
// too short even for that.
template <typename State, typename Action>
std::shared_ptr<State> Attempt(const Action& action) noexcept {
  const QuietScope quiet;
  try {
    auto state = std::make_shared<State>();
    try {
      action(*state);
    } catch (const std::bad_alloc&) {
      return nullptr;
    } catch (const std::exception& error) {
      state->error = error.what();
    }
    return state;
  } catch (...) {
    return nullptr;
  }
}

template <typename State>
const char* ErrorOf(const std::shared_ptr<State>& state) {
  return state ? state->error.c_str() : "out of memory, or the object is empty";
}

// Lends each worker to one thread at a time. It keeps as many idle as are busy, and one more, so
// memory follows the calls in progress.
template <typename Worker>
class WorkerPool {
 public:
  // A worker that throws is not taken back.
  template <typename Action, typename... Arguments>
  void Use(const Action& action, const Arguments&... arguments_for_a_new_one) {
    std::unique_ptr<Worker> worker = Borrow();
    try {
      if (!worker) worker = std::make_unique<Worker>(arguments_for_a_new_one...);
      action(*worker);
    } catch (...) {
      worker.reset();
      Return(nullptr);
      throw;
    }
    Return(std::move(worker));
  }

 private:
  std::unique_ptr<Worker> Borrow() {
    const std::lock_guard lock(mutex_);
    ++busy_;
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  void Return(std::unique_ptr<Worker> worker) {
    const std::lock_guard lock(mutex_);
    --busy_;
    if (worker) idle_.push_back(std::move(worker));
    for (; idle_.size() > busy_ + 1; ++dropped_) idle_.pop_back();
    // The allocator would keep their memory for the threads that freed it.
    constexpr int kWorthTrimming = 4;
    if (busy_ == 0 && dropped_ >= kWorthTrimming) {
      dropped_ = 0;
      malloc_trim(0);
    }
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  size_t busy_ = 0;
  int dropped_ = 0;
};

struct SearchSetup {
  DecoderSettings settings;
  std::optional<Hotwords> read_hotwords;

  // `options` has been given the settings.
  void Read(const GraphDirectory& graph, const Options& options, bool has_priors = true) {
    settings.TakeWeights(graph, options, has_priors);
    if (options.WasSet("hotword-boost") && settings.hotwords.empty())
      throw UsageError("--hotword-boost has no use without --hotwords");
    settings.times = true;
    settings.Check();
    if (auto found = ReadHotwords(graph, settings)) read_hotwords.emplace(std::move(*found));
  }
  const Hotwords* hotwords() const { return read_hotwords ? &*read_hotwords : nullptr; }
};

void Parse(Options& options, const std::vector<std::string>& given) {
  for (const std::string& setting : given) options.Set(setting);
}

// Gives a recording's next samples; none at the end.
using SampleSource = std::function<std::vector<float>(bool& were_rounded)>;

// A call's own memory. The model's weights are shared.
struct AudioWorker {
  AudioWorker(const ModelDirectory& model, const SearchSetup& setup, int threads)
      : backend(threads, model.backend().precision()),
        runner(*model.acoustic().encoder, backend, threads),
        batcher(model.acoustic(), runner),
        search(model.graph(), setup.settings, setup.hotwords()) {}

  Transcript Transcribe(const SampleSource& source) {
    Transcript transcript;
    Stream stream(batcher, {&search});
    bool were_rounded = true;
    for (std::vector<float> samples; !(samples = source(were_rounded)).empty();) {
      stream.Accept(samples, were_rounded);
      transcript.Extend(stream.Poll().transcript);
    }
    stream.Finish();
    batcher.Flush();
    transcript.Extend(stream.Poll().transcript);
    return transcript;
  }

  CpuBackend backend;
  EncoderRunner runner;
  SegmentBatcher batcher;
  SegmentSearch search;
};

}  // namespace

struct Result::State {
  std::string error;
  std::string text;
  std::vector<Transcript::Word> words;

  void Take(Transcript transcript) {
    text = transcript.Text();
    words = std::move(transcript.words);
  }
};

bool Result::ok() const noexcept { return *error() == '\0'; }
const char* Result::error() const noexcept { return ErrorOf(state_); }
const char* Result::text() const noexcept { return state_ ? state_->text.c_str() : ""; }
size_t Result::size() const noexcept { return state_ ? state_->words.size() : 0; }

const char* Result::word(size_t index) const noexcept {
  return index < size() ? state_->words[index].text.c_str() : "";
}
double Result::start(size_t index) const noexcept {
  return index < size() ? state_->words[index].start : 0;
}
double Result::end(size_t index) const noexcept {
  return index < size() ? state_->words[index].end : 0;
}
double Result::confidence(size_t index) const noexcept {
  return index < size() ? state_->words[index].confidence : 0;
}

struct Recognizer::State {
  std::string error;
  std::unique_ptr<const ModelDirectory> model;
  SearchSetup search;
  int threads = 1;
  RawAudioOptions raw;
  WorkerPool<AudioWorker> workers;

  Transcript Transcribe(const SampleSource& source) {
    Transcript transcript;
    workers.Use([&](AudioWorker& worker) { transcript = worker.Transcribe(source); }, *model,
                search, threads);
    return transcript;
  }

  template <typename Sample>
  static Result Transcribe(const Recognizer& self, const Sample* samples, size_t count, int rate,
                           float scale) noexcept {
    constexpr size_t kBlock = 1 << 15;
    Result result;
    result.state_ = Attempt<Result::State>([&](Result::State& out) {
      if (!self.ok()) throw Error("{}", self.error());
      if (samples == nullptr && count > 0) throw Error("the pointer to the samples is null");
      StreamResampler resampler(rate, self.sample_rate());
      size_t done = 0;
      bool ended = false;
      const SampleSource source = [&](bool& were_rounded) {
        std::vector<float> converted;
        while (converted.empty() && !ended) {
          std::vector<float> block(std::min(kBlock, count - done));
          for (float& value : block) value = scale * samples[done++];
          were_rounded = were_rounded && std::ranges::all_of(block, IsWhole);
          ended = block.empty();
          converted = resampler.Convert(block);
        }
        return converted;
      };
      out.Take(self.state_->Transcribe(source));
    });
    return result;
  }
};

Recognizer::Recognizer(const std::string& model_directory,
                       const std::vector<std::string>& options) noexcept
    : state_(Attempt<State>([&](State& state) {
        DecoderSettings& settings = state.search.settings = ModelDecoderSettings();
        BackendOptions device{.num_threads = 1};
        Options list;
        list.Add("num-threads", &state.threads, "");
        AdapterChoice adapter;
        list.Add("language", &adapter.language, "");
        device.RegisterPrecision(list);
        state.raw.Register(list);
        settings.Register(list);
        Parse(list, options);
        CheckThreadCount(state.threads);
        state.raw.Format();
        if (device.precision && NeedsGpu(*device.precision)) {
          throw UsageError(
              "--precision={} needs a GPU, and the library runs on the CPU; choose fp32, int16 or "
              "int8",
              EnumName(*device.precision));
        }
        state.model = std::make_unique<ModelDirectory>(model_directory, device, adapter);
        settings.frame_shift = state.model->acoustic().frame_shift();
        state.search.Read(state.model->graph(), list);
      })) {}

bool Recognizer::ok() const noexcept { return *error() == '\0'; }
const char* Recognizer::error() const noexcept { return ErrorOf(state_); }

int Recognizer::sample_rate() const noexcept {
  return ok() ? state_->model->acoustic().sample_rate() : 0;
}

Result Recognizer::Transcribe(const float* samples, size_t count, int sample_rate) const noexcept {
  return State::Transcribe(*this, samples, count, sample_rate, 32768);
}

Result Recognizer::Transcribe(const int16_t* samples, size_t count,
                              int sample_rate) const noexcept {
  return State::Transcribe(*this, samples, count, sample_rate, 1);
}

Result Recognizer::TranscribeFile(const std::string& path) const noexcept {
  Result result;
  result.state_ = Attempt<Result::State>([&](Result::State& out) {
    if (!ok()) throw Error("{}", error());
    CorpusUtterance recording;
    recording.audio = path;
    UtteranceReader reader(state_->raw.Format());
    reader.Open(recording, sample_rate());
    out.Take(state_->Transcribe([&](bool& were_rounded) {
      std::vector<float> samples = reader.Next();
      were_rounded = reader.is_rounded();
      return samples;
    }));
  });
  return result;
}

struct Decoder::State {
  std::string error;
  std::unique_ptr<const GraphDirectory> graph;
  SearchSetup search;
  WorkerPool<PosteriorDecoder> workers;
};

Decoder::Decoder(const std::string& graph_directory,
                 const std::vector<std::string>& options) noexcept
    : state_(Attempt<State>([&](State& state) {
        const std::optional<PretrainedGraph> own = PretrainedGraph::Find(graph_directory, {});
        state.graph = std::make_unique<GraphDirectory>(own ? own->directory : graph_directory);
        if (own) state.search.settings.frame_shift = own->frame_shift;
        Options list;
        list.Add("frame-shift", &state.search.settings.frame_shift, "");
        state.search.settings.Register(list);
        Parse(list, options);
        state.search.Read(*state.graph, list, false);
      })) {}

bool Decoder::ok() const noexcept { return *error() == '\0'; }
const char* Decoder::error() const noexcept { return ErrorOf(state_); }

Result Decoder::Decode(const float* scores, size_t frames, size_t tokens) const noexcept {
  Result result;
  result.state_ = Attempt<Result::State>([&](Result::State& out) {
    if (!ok()) throw Error("{}", error());
    if (frames == 0) return;
    if (scores == nullptr) throw Error("the pointer to the scores is null");
    if (std::max(frames, tokens) > INT_MAX) throw Error("there are too many frames or tokens");
    Matrix matrix(ConstMatrixView(scores, static_cast<int>(frames), static_cast<int>(tokens)));
    const std::string fault = NormalizePosteriors(state_->graph->tokens(), matrix);
    if (!fault.empty()) throw Error("{}", fault);
    const auto work = [&](PosteriorDecoder& decoder) {
      const auto found = decoder.Search(matrix);
      if (!found) throw Error("no path through the graph fits the frames; widen --beam");
      out.Take(decoder.Describe(*found));
    };
    state_->workers.Use(work, *state_->graph, state_->search.settings, state_->search.hotwords());
  });
  return result;
}

}  // namespace hearken
