#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "live/live-stream.h"
#include "server/server-options.h"

// The JSON of Vosk's WebSocket server. docs/guides/server.md describes it.
namespace hearken {

// All that a client's `config` messages have set so far.
struct VoskConfig {
  std::optional<int> sample_rate = {};
  bool words = true;
  int max_alternatives = 0;
  std::vector<std::string> phrase_list = {};
  // These are Hearken's own.
  std::vector<std::string> phrases = {};
  std::vector<std::string> hotwords = {};
  bool partial_words = false;
  std::optional<double> endpoint_silence = {};

  bool HasSameSearch(const VoskConfig& other) const;
  // The server's request, as this changes it.
  SearchRequest Over(SearchRequest request) const;
};

enum class VoskCommand { kConfig, kReset, kEof };

// Reads a text message, into `config` if it is one. Throws Error.
VoskCommand ParseVoskMessage(const std::string& message, const ServerOptions& limits,
                             VoskConfig& config);

struct VoskReply {
  Transcript transcript = {};
  bool is_final = false;
  std::vector<std::string> skipped = {};  // What the model cannot say of the last lists.
  std::string error = {};

  std::string Format(const VoskConfig& config) const;
};

}  // namespace hearken
