#include "server/server-options.h"

#include <algorithm>

#include "base/environment.h"
#include "base/host-memory.h"
#include "live/live-stream.h"
#include "server/access-policy.h"

namespace hearken {

void ServerOptions::Register(Options& options) {
  options.Add("port", &port, "The TCP port; 0 takes a free one.");
  options.Add("host", &host,
              "The IP address to listen on, such as 0.0.0.0 for all. Any but a loopback address "
              "needs a token.");
  options.Add("token", &token,
              "The secret that clients must send. Other users can see a command line, so prefer to "
              "set HEARKEN_TOKEN.");
  options.Add("allow-host", &allow_host,
              "Comma-separated host names that the server accepts beside its own, such as that of "
              "a proxy.");
  options.Add("allow-origin", &allow_origin,
              "Comma-separated web origins whose pages may use the server (CORS), such as "
              "https://example.org.");
  options.Add("rate", &rate,
              "The sample rate in Hz of a stream that states none; 0 for the model's rate.");
  options.Add("max-upload", &max_upload, "The size of the largest upload, such as 500M.");
  options.Add("max-duration", &max_duration, "The most seconds of audio in an upload.");
  options.Add("max-uploads", &max_uploads,
              "The most uploads that may be queued or in progress at once.");
  options.Add("max-streams", &max_streams, "The most WebSocket streams at once.");
  options.Add("max-hotwords", &max_hotwords, "The most hotwords or phrases in a client's list.");
  options.Add("idle-timeout", &idle_timeout,
              "Seconds after which a client that sends or reads nothing is dropped.");
  options.Add("drain-timeout", &drain_timeout,
              "Seconds for which clients may go on sending audio after SIGTERM.");
}

void ServerOptions::Complete() {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw UsageError("{}", rule);
  };
  constexpr double kDay = 86400;
  if (token.empty()) token = EnvironmentVariable("HEARKEN_TOKEN");
  if (host == "localhost") host = "127.0.0.1";
  require(port >= 0 && port <= 65535, "--port must be from 0 to 65535");
  require(IsIpAddress(host), "--host must be an IP address, such as 127.0.0.1, 0.0.0.0 or ::");
  require(IsLoopback(host) || !token.empty(),
          "other machines could reach that --host, so it needs a token; set HEARKEN_TOKEN or give "
          "--token");
  require(std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }),
          "the token must be printable ASCII, with no spaces");
  require(max_upload_bytes() > 0, "--max-upload must be a size such as 100M");
  require(max_duration > 0, "--max-duration must be above 0");
  require(max_uploads > 0 && max_streams > 0, "--max-uploads and --max-streams must be above 0");
  require(max_hotwords >= 0, "--max-hotwords must be at least 0");
  require(idle_timeout > 0 && idle_timeout <= kDay,
          "--idle-timeout must be above 0, and at most 86400");
  require(drain_timeout >= 0 && drain_timeout <= kDay, "--drain-timeout must be from 0 to 86400");
  if (rate != 0) LiveStream::CheckRate(rate);
}

size_t ServerOptions::max_upload_bytes() const { return ParseBytes(max_upload).value_or(0); }

void ServerOptions::RequireFewPhrases(size_t count, size_t bytes) const {
  constexpr size_t kMeanBytes = 200;
  const auto most = static_cast<size_t>(max_hotwords);
  if (count > most || bytes > most * kMeanBytes) {
    throw Error(
        "the list of hotwords or phrases is too long: this server takes up to {} of them, in {} "
        "bytes (--max-hotwords)",
        most, most * kMeanBytes);
  }
}

}  // namespace hearken
