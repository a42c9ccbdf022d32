#include "server/metrics.h"

#include <fmt/format.h>

#include <algorithm>

namespace hearken {

void Metrics::CountResponse(int status) {
  const std::lock_guard lock(mutex_);
  ++responses_[status];
}

void Metrics::CountDelay(double seconds) {
  const std::lock_guard lock(mutex_);
  ++delays_[std::ranges::lower_bound(kDelayBounds, seconds) - kDelayBounds.begin()];
  delay_sum_ += seconds;
}

std::string Metrics::Format() const {
  std::string text;
  std::string_view name;
  const auto begin = [&](std::string_view metric, std::string_view type, std::string_view help) {
    name = metric;
    text += fmt::format("# HELP hearken_{0} {1}\n# TYPE hearken_{0} {2}\n", name, help, type);
  };
  const auto add = [&](std::string_view suffix, auto value) {
    text += fmt::format("hearken_{}{} {}\n", name, suffix, value);
  };
  begin("streams", "gauge", "Open WebSocket streams.");
  add("", streams.load());
  begin("uploads", "gauge", "Uploads that are waiting or in work.");
  add("", uploads.load());
  begin("streams_opened_total", "counter", "WebSocket streams so far.");
  add("", streams_opened.load());
  begin("audio_seconds_total", "counter", "Audio that has been recognised.");
  add(R"({source="stream"})", stream_audio.load());
  add(R"({source="upload"})", upload_audio.load());

  const std::lock_guard lock(mutex_);
  begin("http_responses_total", "counter", "HTTP responses, refusals of streams included.");
  for (const auto& [status, count] : responses_)
    add(fmt::format(R"({{code="{}"}})", status), count);
  begin("reply_delay_seconds", "histogram", "From a stream's audio message to its reply.");
  int64_t count = 0;
  for (size_t i = 0; i < delays_.size(); ++i) {
    const std::string bound = i < kDelayBounds.size() ? fmt::to_string(kDelayBounds[i]) : "+Inf";
    add(fmt::format(R"(_bucket{{le="{}"}})", bound), count += delays_[i]);
  }
  add("_sum", delay_sum_);
  add("_count", count);
  return text;
}

}  // namespace hearken
