#pragma once
// Boost 1.74's Asio uses std::exchange without its header.
#include <utility>
// clang-format off
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>
// clang-format on
#include <functional>
#include <memory>
#include <set>

#include "base/stopwatch.h"
#include "server/service.h"

// Everything here runs on the one thread of the io_context.
namespace hearken {

using Socket = boost::asio::ip::tcp::socket;
using SocketError = boost::system::error_code;

class Connection;

struct ConnectionPool {
  Service& service;
  std::set<Connection*> open = {};
  size_t upload_bytes = 0;  // Of the bodies that are still coming.
  bool is_draining = false;
  Stopwatch since_signal = {};
  std::function<void()> on_empty = {};
  // The last, as the handlers that it holds own connections.
  boost::asio::io_context io{1};

  const ServerOptions& options() const { return service.context().options; }
  double drain_seconds_left() const { return options().drain_timeout - since_signal.Elapsed(); }
};

// A client's socket. It lasts as long as a handler, or work on another thread, refers to it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  explicit Connection(ConnectionPool& pool) : pool_(pool), timer_(pool.io) {
    pool.open.insert(this);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() {
    pool_.open.erase(this);
    if (pool_.open.empty() && pool_.on_empty) pool_.on_empty();
  }

  // The server is stopping.
  virtual void Drain() = 0;

 protected:
  // Calls OnTimeout after that long, unless the timer is set again or stopped.
  void SetTimer(double seconds) {
    using Duration = boost::asio::steady_timer::duration;
    timer_.expires_after(
        std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds)));
    timer_.async_wait([weak = weak_from_this(), setting = ++timer_setting_](SocketError error) {
      const std::shared_ptr<Connection> self = weak.lock();
      if (!error && self && self->timer_setting_ == setting) self->OnTimeout();
    });
  }
  void StopTimer() { ++timer_setting_; }
  virtual void OnTimeout() = 0;

  // A handler that calls a method, and until then keeps the connection.
  template <typename Self, typename... Arguments>
  auto Then(void (Self::*method)(Arguments...)) {
    return [self = std::static_pointer_cast<Self>(shared_from_this()), method](
               Arguments... arguments, auto&&...) { ((*self).*method)(arguments...); };
  }

  // The same for another thread, which calls it once and then holds the connection no longer.
  template <typename Self, typename Result>
  std::function<void(Result)> ThenHere(void (Self::*method)(Result)) {
    return [&io = pool_.io, self = std::static_pointer_cast<Self>(shared_from_this()),
            method](Result result) mutable {
      boost::asio::post(io, [self = std::move(self), method, result = std::move(result)]() mutable {
        ((*self).*method)(std::move(result));
      });
    };
  }

  ConnectionPool& pool_;

 private:
  boost::asio::steady_timer timer_;
  uint64_t timer_setting_ = 0;
};

void StartHttp(ConnectionPool& pool, Socket socket);

// Takes the socket, unless it throws HttpError.
void StartWebSocket(ConnectionPool& pool, Socket& socket,
                    const boost::beast::http::request<boost::beast::http::string_body>& upgrade);

}  // namespace hearken
