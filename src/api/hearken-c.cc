#include "hearken/hearken-c.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "api/library-decoder.h"
#include "api/library-model.h"
#include "base/build-info.h"
#include "base/quiet-scope.h"
#include "matrix/probe/driver.h"
#include "recognizer/transcript-formats.h"

using hearken::LibraryModel;
using hearken::Transcript;
using hearken::UsageError;

// NOLINTBEGIN(readability-identifier-naming)
struct hearken_model {
  std::shared_ptr<LibraryModel> model;
};

struct hearken_stream {
  std::shared_ptr<LibraryModel> model;
  hearken::SearchRequest request = {};
  std::unique_ptr<hearken::LiveStream> live = {};
};

struct hearken_decoder {
  hearken::LibraryDecoder decoder;
};

struct hearken_result {
  explicit hearken_result(Transcript found, int result_flags = HEARKEN_FINAL | HEARKEN_ENDPOINT)
      : transcript(std::move(found)),
        text(transcript.Text()),
        flags(result_flags | (transcript.rejected ? HEARKEN_REJECTED : 0)),
        words(List(transcript.words)),
        units(List(transcript.units)) {
    for (const Transcript::Alternative& other : transcript.alternatives) {
      Transcript sentence;
      sentence.words = other.words;
      sentence.duration = transcript.duration;
      alternatives.push_back(std::make_unique<hearken_result>(std::move(sentence), flags));
    }
  }

  static std::vector<hearken_word> List(const std::vector<Transcript::Word>& timed) {
    std::vector<hearken_word> list;
    list.reserve(timed.size());
    for (const Transcript::Word& word : timed)
      list.push_back({word.text.c_str(), word.start, word.end, word.confidence,
                      word.follows_space ? 0 : HEARKEN_WORD_JOINED});
    return list;
  }

  const Transcript transcript;
  const std::string text;
  const int flags;
  const std::vector<hearken_word> words;
  const std::vector<hearken_word> units;
  std::vector<std::unique_ptr<const hearken_result>> alternatives;
  mutable std::mutex mutex;
  mutable std::set<std::string> files;  // What hearken_result_format has given.
};
// NOLINTEND(readability-identifier-naming)

namespace {

thread_local std::string last_error;

struct LogHook {
  std::mutex mutex;
  hearken_log_callback callback = nullptr;
  void* user_data = nullptr;
} log_hook;

hearken_status Fail(hearken_status status, const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return status;
}

template <typename Action>
hearken_status Attempt(const Action& action) noexcept {
  const hearken::QuietScope quiet;
  const hearken::HostContextScope context;
  try {
    action();
    return HEARKEN_OK;
  } catch (const UsageError& error) {
    return Fail(HEARKEN_ERROR_ARGUMENT, error.what());
  } catch (const hearken::OutOfMemory& error) {
    return Fail(HEARKEN_ERROR_MEMORY, error.what());
  } catch (const hearken::Error& error) {
    return Fail(HEARKEN_ERROR_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return Fail(HEARKEN_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return Fail(HEARKEN_ERROR_INTERNAL, error.what());
  }
}

template <typename T>
T* Required(T* pointer, const char* name) {
  if (pointer == nullptr) throw UsageError("`{}` is NULL", name);
  return pointer;
}

// Sets `*output` to what `make` returns, or to NULL.
template <typename T, typename Make>
hearken_status Give(T** output, const Make& make) noexcept {
  return Attempt([&] {
    *Required(output, "the last argument") = nullptr;
    *output = make();
  });
}

template <typename T>
std::span<const T> SpanOf(const T* values, size_t count, const char* name) {
  return {count > 0 ? Required(values, name) : values, count};
}

hearken::OptionList ListOf(const char* const* options) {
  hearken::OptionList list;
  for (; options != nullptr && *options != nullptr; ++options) list.emplace_back(*options);
  return list;
}

hearken::Recording InMemory(const float* samples, size_t count, int rate) {
  if (rate <= 0) throw UsageError("the sample rate must be above 0, not {}", rate);
  return {SpanOf(samples, count, "samples"), rate};
}

hearken::Recording InFile(const char* path) { return {std::string(Required(path, "path"))}; }

LibraryModel& ModelOf(hearken_model* model) { return *Required(model, "model")->model; }
hearken::LiveStream& LiveOf(hearken_stream* stream) { return *Required(stream, "stream")->live; }

template <typename Sample>
hearken_status Accept(hearken_stream* stream, const Sample* samples, size_t count, float scale) {
  return Attempt([&] {
    const std::span<const Sample> given = SpanOf(samples, count, "samples");
    std::vector<float> scaled(given.begin(), given.end());
    for (float& sample : scaled) sample *= scale;
    LiveOf(stream).Accept(scaled);
  });
}

const hearken_word* GiveWords(const std::vector<hearken_word>* words, size_t* count) {
  if (count != nullptr) *count = words != nullptr ? words->size() : 0;
  return words != nullptr ? words->data() : nullptr;
}

}  // namespace

const char* hearken_version() { return hearken::BuildVersion(); }

const char* hearken_last_error() { return last_error.c_str(); }

void hearken_set_log(hearken_log_callback callback, void* user_data) {
  const std::lock_guard lock(log_hook.mutex);
  log_hook.callback = callback;
  log_hook.user_data = user_data;
  hearken::SetQuietLog([](bool is_warning, std::string_view text) {
    const std::lock_guard call_lock(log_hook.mutex);
    if (log_hook.callback != nullptr)
      log_hook.callback(is_warning ? 1 : 0, std::string(text).c_str(), log_hook.user_data);
  });
}

hearken_status hearken_model_open(const char* name, const char* const* options,
                                  hearken_model** model) {
  return Give(model, [&] {
    return new hearken_model{
        std::make_shared<LibraryModel>(Required(name, "name"), ListOf(options), true)};
  });
}

void hearken_model_free(hearken_model* model) { delete model; }

int hearken_model_sample_rate(const hearken_model* model) {
  return model != nullptr ? model->model->sample_rate() : 0;
}

hearken_status hearken_transcribe(hearken_model* model, const float* samples, size_t count,
                                  int sample_rate, const char* const* options,
                                  hearken_result** result) {
  return Give(result, [&] {
    return new hearken_result(
        ModelOf(model).Transcribe(InMemory(samples, count, sample_rate), ListOf(options)));
  });
}

hearken_status hearken_transcribe_file(hearken_model* model, const char* path,
                                       const char* const* options, hearken_result** result) {
  return Give(result, [&] {
    return new hearken_result(ModelOf(model).Transcribe(InFile(path), ListOf(options)));
  });
}

hearken_status hearken_align(hearken_model* model, const float* samples, size_t count,
                             int sample_rate, const char* text, const char* const* options,
                             hearken_result** result) {
  return Give(result, [&] {
    return new hearken_result(ModelOf(model).Align(InMemory(samples, count, sample_rate),
                                                   Required(text, "text"), ListOf(options)));
  });
}

hearken_status hearken_align_file(hearken_model* model, const char* path, const char* text,
                                  const char* const* options, hearken_result** result) {
  return Give(result, [&] {
    return new hearken_result(
        ModelOf(model).Align(InFile(path), Required(text, "text"), ListOf(options)));
  });
}

hearken_status hearken_stream_open(hearken_model* model, int sample_rate,
                                   const char* const* options, hearken_stream** stream) {
  return Give(stream, [&] {
    auto opened = std::make_unique<hearken_stream>(hearken_stream{Required(model, "model")->model});
    opened->live = opened->model->OpenStream(sample_rate, ListOf(options), opened->request);
    return opened.release();
  });
}

void hearken_stream_free(hearken_stream* stream) { delete stream; }

hearken_status hearken_stream_accept(hearken_stream* stream, const float* samples, size_t count) {
  return Accept(stream, samples, count, 32768);
}

hearken_status hearken_stream_accept_int16(hearken_stream* stream, const int16_t* samples,
                                           size_t count) {
  return Accept(stream, samples, count, 1);
}

hearken_status hearken_stream_configure(hearken_stream* stream, const char* const* options) {
  return Attempt([&] {
    hearken::LiveStream& live = LiveOf(stream);
    stream->model->ChangeSearch(live, ListOf(options), stream->request);
  });
}

hearken_status hearken_stream_end_utterance(hearken_stream* stream) {
  return Attempt([&] { LiveOf(stream).EndUtterance(); });
}

hearken_status hearken_stream_finish(hearken_stream* stream) {
  return Attempt([&] { LiveOf(stream).Finish(); });
}

hearken_status hearken_stream_next(hearken_stream* stream, hearken_result** result) {
  return Give(result, [&]() -> hearken_result* {
    hearken::LiveStream& live = LiveOf(stream);
    stream->model->CatchUp(std::array{&live});
    std::optional<hearken::LiveResult> next = live.Next();
    if (!next) return nullptr;
    return new hearken_result(
        std::move(next->transcript),
        (next->is_final ? HEARKEN_FINAL : 0) | (next->is_endpoint ? HEARKEN_ENDPOINT : 0));
  });
}

hearken_status hearken_streams_advance(hearken_stream* const* streams, size_t count) {
  return Attempt([&] {
    std::vector<hearken::LiveStream*> lives;
    for (hearken_stream* stream : SpanOf(streams, count, "streams")) {
      lives.push_back(&LiveOf(stream));
      if (stream->model != streams[0]->model) throw UsageError("the streams must be of one model");
    }
    if (std::set(lives.begin(), lives.end()).size() < count)
      throw UsageError("a stream is listed twice");
    if (count > 0) streams[0]->model->CatchUp(lives);
  });
}

hearken_status hearken_decoder_open(const char* graph, const char* const* options,
                                    hearken_decoder** decoder) {
  return Give(decoder, [&] {
    return new hearken_decoder{{Required(graph, "graph"), ListOf(options), true}};
  });
}

void hearken_decoder_free(hearken_decoder* decoder) { delete decoder; }

hearken_status hearken_decode(hearken_decoder* decoder, const float* scores, size_t frames,
                              size_t tokens, const char* const* options, hearken_result** result) {
  return Give(result, [&] {
    return new hearken_result(
        Required(decoder, "decoder")->decoder.Decode(scores, frames, tokens, ListOf(options)));
  });
}

void hearken_result_free(hearken_result* result) { delete result; }

const char* hearken_result_text(const hearken_result* result) {
  return result != nullptr ? result->text.c_str() : "";
}

int hearken_result_flags(const hearken_result* result) {
  return result != nullptr ? result->flags : 0;
}

const hearken_word* hearken_result_words(const hearken_result* result, size_t* count) {
  return GiveWords(result != nullptr ? &result->words : nullptr, count);
}

const hearken_word* hearken_result_units(const hearken_result* result, size_t* count) {
  return GiveWords(result != nullptr ? &result->units : nullptr, count);
}

const hearken_result* hearken_result_alternative(const hearken_result* result, size_t rank,
                                                 double* cost) {
  if (result == nullptr || rank >= result->alternatives.size()) return nullptr;
  if (cost != nullptr) *cost = result->transcript.alternatives[rank].cost;
  return result->alternatives[rank].get();
}

hearken_status hearken_result_format(const hearken_result* result, const char* format,
                                     const char* key, const char** text) {
  return Give(text, [&] {
    const auto id = hearken::ParseEnum<hearken::FormatId>(Required(format, "format"), "the format");
    std::string file = hearken::TranscriptFormat::Of(id).write(
        Required(key, "key"), Required(result, "result")->transcript);
    const std::lock_guard lock(result->mutex);
    return result->files.insert(std::move(file)).first->c_str();
  });
}
