#include "server/conversation.h"

#include <utility>

#include "base/stopwatch.h"
#include "server/http-message.h"

namespace hearken {
namespace {

Conversation::Reply Failure(const std::exception& error) {
  using enum Conversation::Close;
  return {FormatVoskError(error.what()),
          dynamic_cast<const Error*>(&error) != nullptr ? kRefused : kFailed, error.what()};
}

}  // namespace

Conversation::Conversation(ServerContext& server) : server_(server), search_(server.search) {
  if (server.metrics.streams >= server.options.max_streams)
    throw Refusal(503, "the server has its {} streams (--max-streams); try again later",
                  server.options.max_streams);
  ++server.metrics.streams;
  ++server.metrics.streams_opened;
}

Conversation::~Conversation() { --server_.metrics.streams; }

void Conversation::Receive(const std::string& message, bool is_text, Done done) {
  try {
    is_text ? ReceiveText(message, done) : ReceiveAudio(message, done);
  } catch (const std::exception& error) {
    if (!done) throw;
    done(Failure(error));
  }
}

void Conversation::End(Close close, std::string reason, Done done) {
  if (stream_) stream_->Finish();
  Answer({"", close, std::move(reason)}, true, done);
}

void Conversation::ReceiveAudio(const std::string& bytes, Done& done) {
  const std::vector<float> samples = receiver_.Push(bytes);
  if (!stream_ && !samples.empty()) {
    const AcousticModel& model = server_.model.acoustic();
    const int usual = server_.options.rate > 0 ? server_.options.rate : model.sample_rate();
    rate_ = receiver_.header_rate().value_or(config_.sample_rate.value_or(usual));
    stream_ = std::make_unique<LiveStream>(model, rate_, server_.live, search_);
  }
  if (stream_) {
    stream_->Accept(samples);
    server_.metrics.stream_audio += static_cast<double>(samples.size()) / rate_;
  }
  Answer({}, false, done);
}

void Conversation::ReceiveText(const std::string& message, Done& done) {
  const VoskConfig before = config_;
  switch (ParseVoskMessage(message, server_.options, config_)) {
    case VoskCommand::kConfig:
      return Configure(before, done);
    case VoskCommand::kReset:
      if (stream_) stream_->EndUtterance();
      return Answer({}, true, done);
    case VoskCommand::kEof:
      return End(Close::kNormal, "", std::move(done));
  }
}

void Conversation::Configure(const VoskConfig& before, Done& done) {
  if (stream_ && config_.sample_rate != before.sample_rate && config_.sample_rate != rate_)
    throw Error("the audio began at {} Hz; send sample_rate before any audio", rate_);
  if (config_.HasSameSearch(before)) return done({});
  server_.threads.RunSetup([this, done = std::move(done)] {
    Reply reply;
    try {
      search_ = std::make_shared<SearchSetup>(server_.model.graph(), config_.Over(server_.request));
      if (stream_) stream_->SetSearch(search_);
    } catch (const std::exception& error) {
      reply = Failure(error);
    }
    done(std::move(reply));
  });
}

void Conversation::Answer(Reply reply, bool is_final, Done& done) {
  auto answer = [this, reply = std::move(reply), is_final, done = std::move(done),
                 watch = Stopwatch()]() mutable {
    try {
      reply.text = TakeResults(is_final);
    } catch (const std::exception& error) {
      reply = Failure(error);
    }
    server_.metrics.CountDelay(watch.Elapsed());
    done(std::move(reply));
  };
  if (!stream_) return answer();
  server_.threads.CatchUp(*stream_, std::move(answer));
}

// A partial result that follows final ones waits for the next reply.
std::string Conversation::TakeResults(bool is_final) {
  Transcript finals;
  for (std::optional<LiveResult> result; stream_ && (result = stream_->Next());) {
    if (result->is_final) {
      is_final = true;
      finals.Extend(std::move(result->transcript));
      partial_ = {};
    } else {
      partial_ = std::move(result->transcript);
    }
  }
  return is_final ? FormatVoskFinal(finals, config_) : FormatVoskPartial(partial_, config_);
}

}  // namespace hearken
