#pragma once
#include <functional>
#include <string>

#include "io/line-reader.h"
#include "table/codec.h"

namespace hearken {

inline Input FromMemory(const std::string& bytes) { return Input::FromBytes(bytes, "memory"); }

inline std::string ToMemory(const std::function<void(Output&)>& write) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  write(output);
  output.Close();
  return bytes;
}

template <typename T>
T Load(const std::string& bytes) {
  Input input = FromMemory(bytes);
  return Codec<T>::Read(input);
}

template <typename T>
std::string Store(const T& value, bool binary = true) {
  return ToMemory([&](Output& output) { Codec<T>::Write(output, binary, value); });
}

}  // namespace hearken
