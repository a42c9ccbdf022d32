#include <algorithm>

#include "base/strings.h"
#include "server/transport/connection.h"
#include "server/vosk-session.h"
// clang-format off
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
// clang-format on

namespace hearken {
namespace {

namespace beast = boost::beast;
using Close = VoskSession::Close;
using Upgrade = beast::http::request<beast::http::string_body>;

// The next message is read only when the last has been answered, so a client that sends too fast,
// or reads too slowly, holds up only itself.
class WebSocketConnection final : public Connection {
 public:
  WebSocketConnection(ConnectionPool& pool, Socket& socket)
      : Connection(pool), session_(pool.service.context()), socket_(std::move(socket)) {}

  void Start(const Upgrade& upgrade) {
    socket_.read_message_max(0);  // OnRead has a clearer refusal.
    socket_.auto_fragment(false);
    SetTimer(pool_.options().idle_timeout);
    socket_.async_accept(upgrade, Then(&WebSocketConnection::Read));
  }

  void Drain() override {
    if (state_ != State::kWorking) SetTimer(Patience());
  }

 private:
  static constexpr size_t kLargestMessage = 1 << 20;
  enum class State { kReading, kWorking, kWriting };

  double Patience() const {
    const double idle = pool_.options().idle_timeout;
    return pool_.is_draining ? std::min(idle, state_ == State::kReading ? 1.0 : 2.0) : idle;
  }

  void OnTimeout() override {
    SocketError ignored;
    if (state_ != State::kReading) {
      socket_.next_layer().close(ignored);
    } else if (pool_.is_draining) {
      End(Close::kGoingAway, VoskSession::kStopping);
    } else {
      End(Close::kRefused,
          fmt::format("no message for {} s (--idle-timeout)", pool_.options().idle_timeout));
    }
  }

  VoskSession::Done AwaitReply() {
    state_ = State::kWorking;
    StopTimer();
    return ThenHere(&WebSocketConnection::OnReply);
  }

  void End(Close close, std::string reason) {
    session_.End(close, std::move(reason), AwaitReply());
  }

  void Read(SocketError error) {
    if (error) return;
    state_ = State::kReading;
    SetTimer(Patience());
    ReadMore();
  }

  void ReadMore() { socket_.async_read_some(buffer_, 1 << 16, Then(&WebSocketConnection::OnRead)); }

  void OnRead(SocketError error) {
    if (error || state_ != State::kReading) return;
    if (buffer_.size() > kLargestMessage)
      return End(Close::kTooLarge,
                 "a message may have 1 MiB at most; send the audio in smaller ones");
    if (!socket_.is_message_done()) return ReadMore();
    const std::string message = beast::buffers_to_string(buffer_.data());
    buffer_.clear();
    // A client that reads only after it has sent would miss last words that came unasked.
    const bool is_last = pool_.is_draining && pool_.drain_seconds_left() <= 0;
    session_.Receive(message, socket_.got_text(), is_last, AwaitReply());
  }

  void OnReply(VoskSession::Reply reply) {
    reply_ = std::move(reply);
    state_ = State::kWriting;
    SetTimer(Patience());
    if (reply_.text.empty()) return OnWritten({});
    socket_.async_write(boost::asio::buffer(reply_.text), Then(&WebSocketConnection::OnWritten));
  }

  void OnWritten(SocketError error) {
    constexpr size_t kLongestReason = 123;
    constexpr double kClosingSeconds = 2;
    if (error || !reply_.close) return Read(error);
    // It must be whole UTF-8.
    std::string_view rest = reply_.reason;
    beast::websocket::close_reason close(static_cast<uint16_t>(*reply_.close));
    for (size_t size = 0; !rest.empty() && (size = Utf8CharacterLength(rest)) > 0 &&
                          close.reason.size() + size <= kLongestReason;
         rest.remove_prefix(size))
      close.reason.append(rest.data(), size);
    SetTimer(kClosingSeconds);
    socket_.async_close(close, [self = shared_from_this()](SocketError) {});
  }

  VoskSession session_;
  beast::websocket::stream<Socket, false> socket_;
  State state_ = State::kWriting;
  beast::flat_buffer buffer_;
  VoskSession::Reply reply_;
};

}  // namespace

void StartWebSocket(ConnectionPool& pool, Socket& socket, const Upgrade& upgrade) {
  std::make_shared<WebSocketConnection>(pool, socket)->Start(upgrade);
}

}  // namespace hearken
