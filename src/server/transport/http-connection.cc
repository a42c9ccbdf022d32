#include <algorithm>
#include <limits>
#include <optional>

#include "base/host-memory.h"
#include "base/strings.h"
#include "server/transport/connection.h"
// clang-format off
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <sstream>
// clang-format on

namespace hearken {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr size_t kReadBytes = 1 << 16;

ServerRequest ToRequest(const http::request<http::string_body>& message) {
  const std::string target(message.target());
  const size_t mark = std::min(target.find('?'), target.size());
  ServerRequest request{std::string{message.method_string()},
                        target.substr(0, mark),
                        target.substr(std::min(mark + 1, target.size())),
                        {}};
  for (const auto& field : message) {
    std::string& value = request.headers[AsciiLower(std::string{field.name_string()})];
    value.append(value.empty() ? "" : ", ").append(std::string{field.value()});
  }
  return request;
}

std::string Serialize(ServerResponse response, bool keeps_alive, bool with_body) {
  http::response<http::string_body> message;
  message.result(response.status);
  if (!response.content_type.empty()) message.set(http::field::content_type, response.content_type);
  for (const auto& [name, value] : response.headers) message.set(name, value);
  message.keep_alive(keeps_alive);
  message.body() = std::move(response.body);
  message.prepare_payload();
  std::ostringstream header;
  header << message.base();
  return with_body ? header.str() + message.body() : header.str();
}

class HttpConnection final : public Connection {
 public:
  HttpConnection(ConnectionPool& pool, Socket socket)
      : Connection(pool), socket_(std::move(socket)) {}
  ~HttpConnection() override { CountBody(0); }

  void ReadHeader() {
    constexpr uint32_t kLongestHeader = 32 << 10;
    request_ = {};
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(kLongestHeader);
    parser_->body_limit(std::numeric_limits<uint64_t>::max());
    state_ = State::kHeader;
    SetTimer(pool_.is_draining ? 0 : pool_.options().idle_timeout);
    http::async_read_header(socket_, buffer_, *parser_, Then(&HttpConnection::OnHeader));
  }

  // A request that is on its way still counts as work in hand.
  void Drain() override {
    constexpr double kGrace = 0.2;
    if (state_ == State::kHeader) SetTimer(kGrace);
    if (state_ == State::kBody) SetTimer(BodyTimeout());
  }

 private:
  using Parser = http::request_parser<http::string_body>;
  enum class State { kHeader, kBody, kWorking, kResponse };

  void OnTimeout() override {
    SocketError ignored;
    has_timed_out_ = true;
    state_ == State::kBody ? socket_.cancel(ignored) : socket_.close(ignored);
  }

  double BodyTimeout() const {
    const double idle = pool_.options().idle_timeout;
    if (!pool_.is_draining) return idle;
    return state_ == State::kBody ? std::clamp(pool_.drain_seconds_left(), 0.0, idle)
                                  : std::min(idle, 2.0);
  }

  void OnReadError(SocketError error) {
    if (has_timed_out_ && socket_.is_open()) {
      return Send(ErrorResponse(pool_.is_draining
                                    ? HttpError(503, "the server is stopping")
                                    : HttpError(408, "the upload stalled (--idle-timeout)")));
    }
    const bool is_malformed =
        error.category() == make_error_code(http::error::bad_method).category() &&
        error != http::error::end_of_stream && error != http::error::partial_message;
    if (is_malformed) Send(ErrorResponse(Error("this is not plain HTTP: {}", error.message())));
  }

  void OnHeader(SocketError error) {
    if (error) return OnReadError(error);
    request_ = ToRequest(parser_->get());
    const bool is_upgrade = boost::beast::websocket::is_upgrade(parser_->get());
    try {
      if (std::optional<ServerResponse> response = pool_.service.Route(request_, is_upgrade))
        return Send(std::move(*response));
      if (is_upgrade) return StartWebSocket(pool_, socket_, parser_->get());
      RequireSmall(parser_->content_length().value_or(0));
    } catch (const Error& refusal) {
      return Send(ErrorResponse(refusal));
    }
    state_ = State::kBody;
    buffer_.reserve(kReadBytes);
    if (AsciiLower(request_.Header("expect")) != "100-continue") return ReadBody({});
    constexpr std::string_view kGoOn = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(kGoOn), Then(&HttpConnection::ReadBody));
  }

  void RequireSmall(uint64_t bytes) const {
    if (const size_t most = pool_.options().max_upload_bytes(); bytes > most)
      throw HttpError(
          413, "the upload is larger than {} (--max-upload); compress it, or send it in parts",
          FormatBytes(most));
  }

  void CountBody(size_t bytes) { pool_.upload_bytes += bytes - std::exchange(body_bytes_, bytes); }

  // Only bytes that have come count against the others, so a slow client keeps no one out.
  void ReadBody(SocketError error) {
    if (error || has_timed_out_) return OnReadError(error);
    try {
      CountBody(parser_->get().body().size());
      RequireSmall(body_bytes_);
      if (pool_.upload_bytes / pool_.options().max_uploads > pool_.options().max_upload_bytes())
        throw HttpError(503, "too many uploads are coming in (--max-uploads); try again later");
      if (parser_->is_done()) return Work();
    } catch (const Error& refusal) {
      return Send(ErrorResponse(refusal));
    }
    SetTimer(BodyTimeout());
    http::async_read_some(socket_, buffer_, *parser_, Then(&HttpConnection::ReadBody));
  }

  void Work() {
    ServerRequest whole = request_;
    whole.body = std::move(parser_->get().body());
    CountBody(0);
    pool_.service.Upload(std::move(whole), is_cancelled_, ThenHere(&HttpConnection::Send));
    state_ = State::kWorking;
    StopTimer();
    socket_.async_wait(Socket::wait_read, Then(&HttpConnection::OnEarlyInput));
  }

  // A socket that can be read, and has no bytes, has reached the end of its input.
  void OnEarlyInput(SocketError error) {
    if (error == asio::error::operation_aborted || state_ != State::kWorking) return;
    char byte = 0;
    const ssize_t count = recv(socket_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN)
      return socket_.async_wait(Socket::wait_read, Then(&HttpConnection::OnEarlyInput));
    if (count < 0) *is_cancelled_ = true;
    if (count == 0) ProbeClient();
  }

  // A client that has closed only its sending half still waits for the response. Only writing tells
  // it from one that has gone, which resets the connection. So the bytes with which every response
  // starts are sent ahead.
  void ProbeClient() {
    constexpr std::string_view kResponseStart = "HTTP/1.1 ";
    const ssize_t count = send(socket_.native_handle(), kResponseStart.data(),
                               kResponseStart.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    written_ = std::max<ssize_t>(count, 0);
    socket_.async_wait(Socket::wait_error, Then(&HttpConnection::OnReset));
  }

  void OnReset(SocketError error) {
    if (error != asio::error::operation_aborted) *is_cancelled_ = true;
  }

  void Send(ServerResponse response) {
    SocketError ignored;
    socket_.cancel(ignored);
    state_ = State::kResponse;
    CountBody(0);
    pool_.service.Complete(request_, response);
    keeps_alive_ = parser_->is_done() && parser_->keep_alive() && !pool_.is_draining;
    response_ = Serialize(std::move(response), keeps_alive_, request_.method != "HEAD");
    parser_.reset();
    Write({}, 0);
  }

  void Write(SocketError error, size_t count) {
    constexpr double kLinger = 2;
    if (error) return;
    written_ += count;
    if (written_ < response_.size()) {
      SetTimer(BodyTimeout());
      return socket_.async_write_some(asio::buffer(response_) + written_,
                                      Then(&HttpConnection::Write));
    }
    std::string().swap(response_);
    written_ = 0;
    if (keeps_alive_) return ReadHeader();
    socket_.shutdown(Socket::shutdown_send, error);
    SetTimer(kLinger);
    Discard({});
  }

  // Closing with bytes unread would reset the connection, and the client would miss the refusal.
  void Discard(SocketError error) {
    if (!error)
      socket_.async_read_some(buffer_.prepare(kReadBytes), Then(&HttpConnection::Discard));
  }

  Socket socket_;
  State state_ = State::kHeader;
  bool has_timed_out_ = false;
  boost::beast::flat_buffer buffer_{4 * kReadBytes};
  std::unique_ptr<Parser> parser_;
  ServerRequest request_;  // Without its body.
  size_t body_bytes_ = 0;
  std::shared_ptr<std::atomic<bool>> is_cancelled_ = std::make_shared<std::atomic<bool>>();
  std::string response_;
  size_t written_ = 0;  // Bytes of the response.
  bool keeps_alive_ = false;
};

}  // namespace

void StartHttp(ConnectionPool& pool, Socket socket) {
  std::make_shared<HttpConnection>(pool, std::move(socket))->ReadHeader();
}

}  // namespace hearken
