#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "live/pcm-receiver.h"
#include "server/server-context.h"
#include "server/vosk-protocol.h"

namespace hearken {

// One WebSocket client's stream, in Vosk's protocol: each message but a config gets one reply.
class Conversation {
 public:
  // WebSocket's status codes.
  enum class Close {
    kNormal = 1000,
    kGoingAway = 1001,
    kRefused = 1008,
    kTooLarge = 1009,
    kFailed = 1011
  };

  struct Reply {
    std::string text = {};  // Empty for none.
    std::optional<Close> close = {};
    std::string reason = {};
  };
  // It is called once, on any thread. Until then the conversation must last, and get no other call.
  using Done = std::function<void(Reply)>;

  // Throws Refusal if there are too many.
  explicit Conversation(ServerContext& server);
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation();

  void Receive(const std::string& message, bool is_text, Done done);
  // The server ends it: the reply has the last words.
  void End(Close close, std::string reason, Done done);

 private:
  void ReceiveAudio(const std::string& bytes, Done& done);
  void ReceiveText(const std::string& message, Done& done);
  void Configure(const VoskConfig& before, Done& done);
  // Replies once the stream has caught up.
  void Answer(Reply reply, bool is_final, Done& done);
  std::string TakeResults(bool is_final);

  ServerContext& server_;
  VoskConfig config_;
  std::shared_ptr<const SearchSetup> search_;
  PcmReceiver receiver_;
  std::unique_ptr<LiveStream> stream_;  // From the first samples on.
  int rate_ = 0;
  Transcript partial_;
};

}  // namespace hearken
