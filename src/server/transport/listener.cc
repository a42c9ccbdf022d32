#include "server/transport/listener.h"

#include <sys/resource.h>

#include <csignal>

#include "base/log.h"
#include "server/transport/connection.h"
// clang-format off
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/signal_set.hpp>
// clang-format on

namespace hearken {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

void AllowManyFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

class Listener {
 public:
  explicit Listener(ConnectionPool& pool) : pool_(pool) {
    const ServerOptions& options = pool.options();
    try {
      acceptor_ = tcp::acceptor(
          pool.io, {asio::ip::make_address(options.host), static_cast<uint16_t>(options.port)});
    } catch (const boost::system::system_error& error) {
      throw Error("cannot listen on port {} of {}: {}; choose another --port or --host",
                  options.port, options.host, error.code().message());
    }
    signals_.async_wait([this](SocketError error, int) {
      if (!error) Drain();
    });
    Accept();
  }

  std::string url() const {
    const tcp::endpoint local = acceptor_.local_endpoint();
    const std::string address = local.address().to_string();
    return fmt::format("http://{}:{}", local.address().is_v6() ? '[' + address + ']' : address,
                       local.port());
  }

 private:
  void Accept() {
    acceptor_.async_accept([this](SocketError error, Socket socket) {
      if (pool_.is_draining) return;
      if (error) {
        // Most likely there are no more file descriptors, for now.
        retry_.expires_after(std::chrono::milliseconds(100));
        return retry_.async_wait([this](SocketError) { Accept(); });
      }
      Accept();
      socket.set_option(tcp::no_delay(true), error);
      StartHttp(pool_, std::move(socket));
    });
  }

  void Drain() {
    LogInfo("stopping once the work in hand is done; Ctrl-C stops at once");
    signals_.remove(SIGINT);
    pool_.is_draining = true;
    pool_.since_signal.Lap();
    acceptor_.close();
    pool_.on_empty = [this] { work_.reset(); };
    if (pool_.open.empty()) work_.reset();
    for (Connection* connection : pool_.open) connection->Drain();
  }

  ConnectionPool& pool_;
  tcp::acceptor acceptor_{pool_.io};
  asio::steady_timer retry_{pool_.io};
  asio::signal_set signals_{pool_.io, SIGINT, SIGTERM};
  asio::executor_work_guard<asio::io_context::executor_type> work_{pool_.io.get_executor()};
};

}  // namespace

void Serve(Service& service, const std::function<void(const std::string& url)>& on_listening) {
  AllowManyFiles();
  ConnectionPool pool{service};
  Listener listener(pool);
  on_listening(listener.url());
  while (!pool.io.stopped()) {
    try {
      pool.io.run();
    } catch (const std::exception& error) {
      LogWarning("a connection was dropped: {}", error.what());
    }
  }
  service.context().threads.Join();
  pool.on_empty = nullptr;
}

}  // namespace hearken
