#pragma once
#include <optional>
#include <string>
#include <vector>

#include "io/line-reader.h"
#include "recognizer/decoding/posterior-decoder.h"

namespace hearken {

// Each line is a phrase, perhaps with ":BOOST" at its end. A line that cannot be used is an Error,
// unless there is a list of the `skipped` to put it in.
Hotwords ReadHotwords(const GraphDirectory& graph, const DecoderSettings& settings,
                      LineReader& reader, std::vector<std::string>* skipped = nullptr);

// From the file that the settings name; nothing if they name none.
std::optional<Hotwords> ReadHotwords(const GraphDirectory& graph, const DecoderSettings& settings);

}  // namespace hearken
