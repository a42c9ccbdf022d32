#include "hearken/hearken.h"

#include "api/library-decoder.h"
#include "api/library-model.h"
#include "base/quiet-scope.h"
#include "matrix/probe/driver.h"

namespace hearken {
namespace {

// Runs `action` in silence on a new State, whose `error` gets what it throws. Null if memory is
// too short even for that.
template <typename State, typename Action>
std::shared_ptr<State> Attempt(const Action& action) noexcept {
  const QuietScope quiet;
  const HostContextScope context;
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
  std::unique_ptr<LibraryModel> model;

  template <typename Sample>
  static Result Transcribe(const Recognizer& self, const Sample* samples, size_t count,
                           int rate) noexcept {
    Result result;
    result.state_ = Attempt<Result::State>([&](Result::State& out) {
      if (!self.ok()) throw Error("{}", self.error());
      if (samples == nullptr && count > 0) throw Error("the pointer to the samples is null");
      out.Take(self.state_->model->Transcribe({std::span(samples, count), rate}));
    });
    return result;
  }
};

Recognizer::Recognizer(const std::string& model_directory,
                       const std::vector<std::string>& options) noexcept
    : state_(Attempt<State>([&](State& state) {
        state.model = std::make_unique<LibraryModel>(model_directory, options, false);
      })) {}

bool Recognizer::ok() const noexcept { return *error() == '\0'; }
const char* Recognizer::error() const noexcept { return ErrorOf(state_); }
int Recognizer::sample_rate() const noexcept { return ok() ? state_->model->sample_rate() : 0; }

Result Recognizer::Transcribe(const float* samples, size_t count, int sample_rate) const noexcept {
  return State::Transcribe(*this, samples, count, sample_rate);
}

Result Recognizer::Transcribe(const int16_t* samples, size_t count,
                              int sample_rate) const noexcept {
  return State::Transcribe(*this, samples, count, sample_rate);
}

Result Recognizer::TranscribeFile(const std::string& path) const noexcept {
  Result result;
  result.state_ = Attempt<Result::State>([&](Result::State& out) {
    if (!ok()) throw Error("{}", error());
    out.Take(state_->model->Transcribe({path}));
  });
  return result;
}

struct Decoder::State {
  std::string error;
  std::unique_ptr<LibraryDecoder> decoder;
};

Decoder::Decoder(const std::string& graph_directory,
                 const std::vector<std::string>& options) noexcept
    : state_(Attempt<State>([&](State& state) {
        state.decoder = std::make_unique<LibraryDecoder>(graph_directory, options, false);
      })) {}

bool Decoder::ok() const noexcept { return *error() == '\0'; }
const char* Decoder::error() const noexcept { return ErrorOf(state_); }

Result Decoder::Decode(const float* scores, size_t frames, size_t tokens) const noexcept {
  Result result;
  result.state_ = Attempt<Result::State>([&](Result::State& out) {
    if (!ok()) throw Error("{}", error());
    out.Take(state_->decoder->Decode(scores, frames, tokens));
  });
  return result;
}

}  // namespace hearken
