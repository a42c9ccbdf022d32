#pragma once
#include <cstddef>
#include <cstdint>

#include "io/descriptor.h"

namespace hearken {

// The unbuffered ends behind Input and Output. Their errors name the file or command.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Returns 0 only at the end, and only if the data is whole.
  virtual size_t ReadSome(void* data, size_t size) = 0;

  // Whether Close must read the rest, because only the end shows that the data was good.
  virtual bool IsCheckedAtEnd() const { return false; }

  // False if this kind of source has no positions.
  virtual bool Seek(int64_t /*offset*/) { return false; }

  // Null unless this is a regular file, read from its start.
  virtual const Descriptor* PlainFile() const { return nullptr; }
};

// Destroying a sink before Close abandons what was written, as far as that is possible.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void Write(const void* data, size_t size) = 0;
  virtual void Close(bool sync) = 0;
};

}  // namespace hearken
