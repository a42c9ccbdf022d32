#pragma once
#include <string>

#include "live/live-stream.h"

namespace hearken {

enum class ListenFormat { kText, kJson };
constexpr std::string_view EnumNames(ListenFormat) { return "text json"; }

struct ListenOptions {
  ListenFormat format = ListenFormat::kText;
  int rate = 0;
  std::string microphone = "default";
  std::string language;
  LiveOptions live;
  SearchRequest search;
  BackendOptions device;

  void Register(Options& options);
};

// `hearken listen`. `source` is "-", or empty for the microphone.
void RunListenCommand(ListenOptions options, const Options& parsed, const std::string& model_name,
                      const std::string& source);

}  // namespace hearken
