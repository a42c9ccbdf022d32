#pragma once
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "live/pcm-receiver.h"
#include "server/server-context.h"
#include "server/vosk-protocol.h"

namespace hearken {

// One WebSocket client's stream, in Vosk's protocol: each message but a config gets one reply.
class VoskSession {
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
  // It is called once, on any thread. Until then the session must last, and get no other call.
  using Done = std::function<void(Reply)>;

  static constexpr const char* kStopping = "the server is stopping";

  // Throws HttpError if there are too many.
  explicit VoskSession(ServerContext& server);
  VoskSession(const VoskSession&) = delete;
  VoskSession& operator=(const VoskSession&) = delete;
  ~VoskSession();

  // With `is_last`, the server is stopping, and the reply has the last words.
  void Receive(const std::string& message, bool is_text, bool is_last, Done done);
  // The server ends it: the reply has the last words.
  void End(Close close, std::string reason, Done done);

 private:
  void AcceptAudio(const std::string& bytes);
  void ReceiveText(const std::string& message, Done& done);
  void Configure(const VoskConfig& before, Done& done);
  // Replies once the stream has caught up.
  void Answer(Reply reply, bool is_final, Done& done);
  void Fail(const std::exception& error, Done done);
  VoskReply TakeResults(bool takes_all);

  ServerContext& server_;
  VoskConfig config_;
  std::shared_ptr<const SearchSetup> search_;
  PcmReceiver receiver_;
  std::unique_ptr<LiveStream> stream_;  // From the first samples on.
  int rate_ = 0;
  std::deque<Transcript> finals_;
  Transcript partial_;
  std::vector<std::string> skipped_;
  std::string error_;
};

}  // namespace hearken
