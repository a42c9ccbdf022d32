#include "server/vosk-session.h"

#include <utility>

#include "base/stopwatch.h"
#include "server/http-message.h"

namespace hearken {

VoskSession::VoskSession(ServerContext& server) : server_(server), search_(server.search) {
  if (server.metrics.streams >= server.options.max_streams)
    throw HttpError(503,
                    "the server is at its limit of streams (--max-streams={}); try again later",
                    server.options.max_streams);
  ++server.metrics.streams;
  ++server.metrics.streams_opened;
}

VoskSession::~VoskSession() { --server_.metrics.streams; }

void VoskSession::Receive(const std::string& message, bool is_text, bool is_last, Done done) {
  try {
    if (!is_text) AcceptAudio(message);
    if (is_last) return End(Close::kGoingAway, kStopping, std::exchange(done, nullptr));
    is_text ? ReceiveText(message, done) : Answer({}, false, done);
  } catch (const std::exception& error) {
    if (!done) throw;
    Fail(error, std::move(done));
  }
}

void VoskSession::End(Close close, std::string reason, Done done) {
  if (stream_) stream_->Finish();
  Answer({"", close, std::move(reason)}, true, done);
}

// The client still gets the words that it has said.
void VoskSession::Fail(const std::exception& error, Done done) {
  error_ = error.what();
  End(dynamic_cast<const Error*>(&error) != nullptr ? Close::kRefused : Close::kFailed, error_,
      std::move(done));
}

void VoskSession::AcceptAudio(const std::string& bytes) {
  const std::vector<float> samples = receiver_.Push(bytes);
  if (samples.empty()) return;
  if (!stream_) {
    const AcousticModel& model = server_.model.acoustic();
    const int usual = server_.options.rate > 0 ? server_.options.rate : model.sample_rate();
    rate_ = receiver_.header_rate().value_or(config_.sample_rate.value_or(usual));
    const LiveOptions live{config_.endpoint_silence.value_or(server_.live.endpoint_silence)};
    stream_ = std::make_unique<LiveStream>(model, rate_, live, search_);
  }
  stream_->Accept(samples);
  server_.metrics.stream_audio += static_cast<double>(samples.size()) / rate_;
}

void VoskSession::ReceiveText(const std::string& message, Done& done) {
  const VoskConfig before = config_;
  switch (ParseVoskMessage(message, server_.options, config_)) {
    case VoskCommand::kConfig:
      return Configure(before, done);
    case VoskCommand::kReset:
      if (stream_) stream_->EndUtterance();
      return Answer({}, true, done);
    case VoskCommand::kEof:
      return End(Close::kNormal, "", std::exchange(done, nullptr));
  }
}

void VoskSession::Configure(const VoskConfig& before, Done& done) {
  const bool changes_rate =
      config_.sample_rate != before.sample_rate && config_.sample_rate != rate_;
  if (stream_ && (changes_rate || config_.endpoint_silence != before.endpoint_silence))
    throw Error("send sample_rate and endpoint_silence before any audio");
  if (config_.HasSameSearch(before)) return done({});
  server_.threads.RunSetup([this, done = std::exchange(done, nullptr)]() mutable {
    try {
      search_ = std::make_shared<SearchSetup>(server_.model.graph(), config_.Over(server_.request));
      skipped_ = search_->skipped();
      if (stream_) stream_->SetSearch(search_);
    } catch (const std::exception& error) {
      return Fail(error, std::move(done));
    }
    done({});
  });
}

void VoskSession::Answer(Reply reply, bool is_final, Done& done) {
  auto answer = [this, reply = std::move(reply), is_final, done = std::exchange(done, nullptr),
                 watch = Stopwatch()]() mutable {
    try {
      reply.text = TakeResults(is_final).Format(config_);
    } catch (const std::exception& error) {
      reply = {VoskReply{.is_final = true, .error = error.what()}.Format(config_), Close::kFailed,
               error.what()};
    }
    server_.metrics.CountDelay(watch.Elapsed());
    done(std::move(reply));
  };
  if (!stream_) return answer();
  server_.threads.CatchUp(*stream_, std::move(answer));
}

// What follows the final words waits for the next reply. So does a further sentence of a grammar,
// as a client compares each text with its list.
VoskReply VoskSession::TakeResults(bool takes_all) {
  constexpr size_t kMostWaiting = 16;
  for (std::optional<LiveResult> result; stream_ && (result = stream_->Next());) {
    partial_ = std::move(result->transcript);
    if (result->is_final) finals_.push_back(std::exchange(partial_, {}));
  }
  VoskReply reply{{}, takes_all || !finals_.empty(), std::exchange(skipped_, {}), error_};
  if (!reply.is_final) reply.transcript = partial_;
  while (!finals_.empty()) {
    reply.transcript.Extend(std::move(finals_.front()));
    finals_.pop_front();
    if (!takes_all && finals_.size() < kMostWaiting && search_->graph().IsClosed()) break;
  }
  return reply;
}

}  // namespace hearken
