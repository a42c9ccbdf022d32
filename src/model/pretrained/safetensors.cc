#include "model/pretrained/safetensors.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "base/input-record.h"
#include "base/strings.h"
#include "io/json-file.h"
#include "matrix/matrix.h"

namespace hearken {
namespace {

constexpr int64_t kLongestHeader = 16 << 20;

float FromHalf(uint16_t bits) {
  const uint32_t magnitude = bits & 0x7FFFU;
  // The product moves the exponent's bias from 127 to 15, and is right for subnormal numbers too.
  const float value = magnitude >= 0x7C00U ? NAN : std::bit_cast<float>(magnitude << 13) * 0x1p112F;
  return bits != magnitude ? -value : value;
}

float FromBrainFloat(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

std::vector<int64_t> Counts(const nlohmann::json& entry, const char* key) {
  const auto is_count = [](const nlohmann::json& value) {
    return value.is_number_unsigned() && value.get<uint64_t>() < uint64_t{1} << 60;
  };
  if (!entry.contains(key) || !entry[key].is_array() || !std::ranges::all_of(entry[key], is_count))
    throw Error("its {} is not a list of whole numbers; copy the file again", key);
  return entry[key].get<std::vector<int64_t>>();
}

TensorEntry ParseEntry(const nlohmann::json& json, int64_t data_size) {
  const std::vector<int64_t> offsets = Counts(json, "data_offsets");
  if (!json.contains("dtype") || !json["dtype"].is_string() || offsets.size() != 2 ||
      offsets[0] > offsets[1])
    throw Error("it lacks a type or a place; copy the file again");
  if (offsets[1] > data_size) throw Error("the file is cut short; download or copy it again");
  TensorEntry entry{json["dtype"], Counts(json, "shape"), offsets[0], offsets[1]};
  double bytes = entry.type == "F32"                           ? 4
                 : entry.type == "U8"                          ? 1
                 : entry.type == "F16" || entry.type == "BF16" ? 2
                                                               : 0;
  if (bytes == 0) return entry;  // It cannot be read.
  for (const int64_t size : entry.shape) bytes *= static_cast<double>(size);
  if (bytes != static_cast<double>(entry.end - entry.begin))
    throw Error("its bytes do not fit its shape; copy the file again");
  return entry;
}

}  // namespace

SafetensorsFile::SafetensorsFile(const std::string& path)
    : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (!file_.is_open()) throw Error("cannot read {}: {}", path, SystemMessage(errno));
  RecordInput(path);
  WithContext(path, [&] { ReadHeader(); });
}

void SafetensorsFile::ReadHeader() {
  size_ = file_.Size().value_or(0);
  std::string start(16, '\0');
  if (size_ > 0) file_.ReadAt(0, start.data(), start.size(), path_);
  if (start.starts_with("version https")) {
    throw Error("it is Git LFS's pointer to the weights, and not the weights; run git lfs pull");
  }
  uint64_t length = 0;
  std::memcpy(&length, start.data(), sizeof(length));
  if (start[sizeof(length)] != '{' || length > kLongestHeader)
    throw Error("it is not a safetensors file; download or copy it again");
  data_offset_ = static_cast<int64_t>(sizeof(length) + length);
  if (data_offset_ > size_) throw Error("it is cut short; download or copy it again");
  std::string text(length, '\0');
  file_.ReadAt(sizeof(length), text.data(), length, path_);
  const nlohmann::json header = ParseJson(text);
  for (const auto& item : header.items()) {
    if (item.key() == "__metadata__") continue;
    entries_[item.key()] = WithContext("tensor " + Printable(item.key()), [&] {
      return ParseEntry(item.value(), size_ - data_offset_);
    });
  }
}

const TensorEntry& SafetensorsFile::Get(const std::string& name,
                                        std::span<const int64_t> shape) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error("{} has no tensor named {}", path_, name);
  if (!std::ranges::equal(found->second.shape, shape)) {
    throw Error("{}: {} has the shape [{}], but the model's configuration calls for [{}]", path_,
                name, Printable(fmt::format("{}", fmt::join(found->second.shape, ", "))),
                fmt::join(shape, ", "));
  }
  return found->second;
}

std::vector<float> SafetensorsFile::ReadFloats(const std::string& name,
                                               std::span<const int64_t> shape) const {
  const TensorEntry& entry = Get(name, shape);
  const size_t bytes = entry.end - entry.begin;
  const auto read = [&](void* target) {
    if (file_.ReadAt(data_offset_ + entry.begin, target, bytes, path_) != bytes)
      throw Error("{} changed while it was read", path_);
  };
  std::vector<float> values;
  if (entry.type == "F32") {
    values.resize(bytes / sizeof(float));
    read(values.data());
  } else if (entry.type == "F16" || entry.type == "BF16") {
    std::vector<uint16_t> halves(bytes / sizeof(uint16_t));
    read(halves.data());
    values.resize(halves.size());
    std::ranges::transform(halves, values.begin(), entry.type == "F16" ? FromHalf : FromBrainFloat);
  } else {
    throw Error("{}: {} has the type {}; save the model in F32, F16 or BF16", path_, name,
                Printable(entry.type));
  }
  if (!AllFinite(values)) throw Error("{}: {} holds a NaN or an infinity", path_, name);
  return values;
}

std::shared_ptr<const char> SafetensorsFile::Map() const {
  if (data_offset_ % kTensorAlignment != 0) throw Error("{} was not written by Hearken", path_);
  void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file_.number(), 0);
  if (start == MAP_FAILED) throw Error("cannot map {}: {}", path_, SystemMessage(errno));
  const std::shared_ptr<void> owner(start, [size = size_](void* data) { munmap(data, size); });
  return {owner, static_cast<const char*>(start) + data_offset_};
}

std::string FormatSafetensorsHeader(const std::map<std::string, TensorEntry>& entries) {
  nlohmann::json header;
  for (const auto& [name, entry] : entries) {
    header[name] = {
        {"dtype", entry.type}, {"shape", entry.shape}, {"data_offsets", {entry.begin, entry.end}}};
  }
  std::string bytes = std::string(sizeof(uint64_t), '\0') + header.dump();
  bytes.append(-bytes.size() % kTensorAlignment, ' ');
  const uint64_t length = bytes.size() - sizeof(length);
  std::memcpy(bytes.data(), &length, sizeof(length));
  return bytes;
}

}  // namespace hearken
