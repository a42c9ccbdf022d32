#pragma once
#include <nlohmann/json.hpp>
#include <string>

namespace hearken {

// Reads a text file of one JSON value. Errors name the file.
nlohmann::json ReadJsonFile(const std::string& path);

// Throws Error, with the line and the cause.
nlohmann::json ParseJson(std::string_view text);

}  // namespace hearken
