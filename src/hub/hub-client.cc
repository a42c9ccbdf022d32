#include "hub/hub-client.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/environment.h"
#include "base/host-memory.h"
#include "base/installation.h"
#include "base/log.h"
#include "base/progress-bar.h"
#include "base/strings.h"
#include "hub/digest.h"
#include "io/descriptor.h"
#include "io/files.h"

namespace hearken {
namespace {

std::string TrimmedVariable(const char* name) {
  return std::string(Trim(EnvironmentVariable(name)));
}

int64_t SizeOf(const std::string& path) {
  std::error_code missing;
  const auto size = std::filesystem::file_size(path, missing);
  return missing ? 0 : static_cast<int64_t>(size);
}

// Tries again after a NetworkError, for as long as `progress` grows and then twice more.
template <typename Action, typename Progress>
auto WithRetries(const Action& action, const Progress& progress) {
  constexpr int kTries = 3;
  int64_t best = progress();
  for (int failures = 1;; ++failures) {
    try {
      return action();
    } catch (const NetworkError& error) {
      if (progress() > best) {
        best = progress();
        failures = 0;
      }
      if (failures == kTries) throw;
      LogVerbose(1, "{}; trying again", error.what());
      std::this_thread::sleep_for(std::chrono::milliseconds(250) * failures * failures);
    }
  }
}

}  // namespace

HubSettings HubSettings::FromEnvironment() {
  HubSettings settings{TrimmedVariable("HF_ENDPOINT"), TrimmedVariable("HF_TOKEN"),
                       PathVariable("HF_HUB_CACHE")};
  if (settings.endpoint.empty()) settings.endpoint = "https://huggingface.co";
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  WithContext("HF_ENDPOINT", [&] { OriginOf(settings.endpoint); });
  std::string home = PathVariable("HF_HOME");
  if (home.empty()) home = UserCacheDirectory() + "/huggingface";
  if (settings.cache.empty()) settings.cache = home + "/hub";
  if (settings.token.empty() && IsRegularFile(home + "/token"))
    settings.token = Trim(ReadOwnFile(home + "/token"));
  if (std::ranges::any_of(settings.token, [](char c) { return c <= ' ' || c > '~'; }))
    throw Error("the token in HF_TOKEN or {}/token has a space or a stray character; copy it again",
                home);
  const std::string offline = AsciiLower(TrimmedVariable("HF_HUB_OFFLINE"));
  settings.offline = offline == "1" || offline == "on" || offline == "yes" || offline == "true";
  settings.timeout = std::max(
      ParseNumber<int>(TrimmedVariable("HF_HUB_DOWNLOAD_TIMEOUT")).value_or(settings.timeout), 1);
  return settings;
}

// The hub describes a large file in the redirect that leads away from it.
HttpResponse HubClient::SendWithRedirects(HttpRequest request, bool leaves_hub) const {
  constexpr int kMostRedirects = 10;
  const std::string hub = OriginOf(settings_.endpoint);
  request.timeout = settings_.timeout;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    request.bearer_token = OriginOf(request.url) == hub ? settings_.token : "";
    HttpResponse response = SendHttp(request);
    if (response.status == 429 || response.status >= 500)
      throw NetworkError("{} answers with the status {}", Printable(OriginOf(request.url)),
                         response.status);
    if (response.redirect.empty() || (!leaves_hub && !response.Header("x-linked-etag").empty()))
      return response;
    request.url = response.redirect;
  }
  throw Error("{} redirects more than {} times", hub, kMostRedirects);
}

void HubClient::ThrowForStatus(const HttpResponse& response) const {
  const std::string code = response.Header("x-error-code");
  if (code == "RevisionNotFound") throw Error("the model has no such branch, tag or commit");
  const bool is_denied = response.status == 401 || response.status == 403 || response.status == 404;
  throw Error(
      "{} answers with the status {}{}", OriginOf(settings_.endpoint), response.status,
      code == "GatedRepo" ? "; accept the model's terms on its page, and set HF_TOKEN to your token"
      : !is_denied        ? ""
      : settings_.token.empty() ? "; check the model's name, and if it is private set HF_TOKEN"
                                : "; check the model's name, and that your token may read it");
}

std::optional<HubFile> HubClient::Describe(const std::string& repository,
                                           const std::string& revision, const std::string& name,
                                           bool* is_surely_absent) const {
  const std::string url = fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, repository,
                                      PercentEncode(revision), PercentEncode(name));
  const HttpResponse response =
      WithRetries([&] { return SendWithRedirects({url}, false); }, [] { return 0; });
  const std::string code = response.Header("x-error-code");
  if (is_surely_absent != nullptr) *is_surely_absent = code == "EntryNotFound";
  if (response.status == 404 && (code.empty() || code == "EntryNotFound")) return std::nullopt;
  const bool is_linked = !response.Header("x-linked-etag").empty();
  if (response.status != 200 && response.redirect.empty()) ThrowForStatus(response);
  HubFile file{url, response.Header("x-repo-commit"),
               response.Header(is_linked ? "x-linked-etag" : "etag")};
  if (file.etag.starts_with("W/")) file.etag.erase(0, 2);
  std::erase(file.etag, '"');
  const bool has_size = !response.Header("x-linked-size").empty();
  file.size = ParseNumber<int64_t>(response.Header(has_size ? "x-linked-size" : "content-length"))
                  .value_or(-1);
  if (!has_size && !response.redirect.empty()) {
    const HttpResponse last =
        WithRetries([&] { return SendWithRedirects({response.redirect}, true); }, [] { return 0; });
    if (last.status != 200) ThrowForStatus(last);
    file.size = ParseNumber<int64_t>(last.Header("content-length")).value_or(-1);
  }
  if (!IsHex(file.commit, 40) || (!IsHex(file.etag, 40) && !IsHex(file.etag, 64)) ||
      file.size < 0) {
    throw Error(
        "{} gives no commit, checksum or size for {}, as the hub would; check HF_ENDPOINT and any "
        "proxy",
        OriginOf(url), name);
  }
  return file;
}

void HubClient::ResumeDownload(const HubFile& file, const std::string& name,
                               const std::string& part) const {
  const Descriptor target(open(part.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const auto fail = [&] { return Error("cannot write {}: {}", part, SystemMessage(errno)); };
  if (!target.is_open()) throw fail();
  int64_t done = SizeOf(part);
  if (done >= file.size) return;
  ProgressBar progress;
  bool is_first = true;
  const auto take = [&](int status, std::string_view bytes) {
    // A server that knows no ranges sends it all.
    if (std::exchange(is_first, false) && status == 200 &&
        ftruncate(target.number(), done = 0) != 0)
      throw fail();
    if (std::ssize(bytes) > file.size - done)
      throw Error("the server sends more than the {} bytes of {}", file.size, name);
    if (!target.WriteAll(bytes.data(), bytes.size())) throw fail();
    done += std::ssize(bytes);
    progress.Show(static_cast<double>(done) / static_cast<double>(file.size),
                  fmt::format("{}: {} of {}", name, FormatBytes(done), FormatBytes(file.size)));
  };
  const HttpResponse response =
      SendWithRedirects({.url = file.url, .first_byte = done, .take_body = take}, true);
  if (response.status != 200 && response.status != 206) ThrowForStatus(response);
  if (done < file.size) throw NetworkError("the download of {} ended early", name);
  if (fsync(target.number()) != 0) throw fail();
}

void HubClient::Download(const HubFile& file, const std::string& name,
                         const std::string& path) const {
  constexpr int64_t kWorthMention = 1 << 20;
  const std::string part = path + ".hearken.incomplete";
  while (true) {
    const int64_t had = SizeOf(part);
    std::error_code ignored;
    const auto room =
        std::filesystem::space(std::filesystem::path(path).parent_path(), ignored).available;
    if (had < file.size && room < static_cast<uint64_t>(file.size - had)) {
      throw Error(
          "{} needs {}, but {} has {} free; make room, or set HF_HUB_CACHE to another folder", name,
          FormatBytes(file.size - had), settings_.cache, FormatBytes(room));
    }
    if (file.size >= kWorthMention) {
      LogInfo("downloading {}, {}{}, into {}", name, FormatBytes(file.size),
              had > 0 ? fmt::format(" with {} done", FormatBytes(had)) : "", settings_.cache);
    }
    WithRetries([&] { ResumeDownload(file, name, part); }, [&] { return SizeOf(part); });
    if (MatchesEtag(part, file.etag)) break;
    std::filesystem::remove(part);
    // What an earlier run left may have been the fault.
    if (had == 0)
      throw Error("the download of {} does not match its checksum; try again, and check any proxy",
                  name);
  }
  std::filesystem::rename(part, path);
}

}  // namespace hearken
