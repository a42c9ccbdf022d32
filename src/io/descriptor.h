#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace hearken {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { Close(); }

  // A second descriptor for an open one; not open if there is none.
  static Descriptor Duplicate(int number);

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  // Returns 0 only at the end. `name` is for the error.
  size_t ReadSome(void* data, size_t size, const std::string& name) const;

  // The same from an offset, which leaves the position alone. Fewer than `size` only at the end.
  size_t ReadAt(int64_t offset, void* data, size_t size, const std::string& name) const;

  // Nothing unless it is a regular file.
  std::optional<int64_t> Size() const;

  // False, with errno set, on failure.
  bool WriteAll(const void* data, size_t size) const;
  bool Close();

  // Lets the two ends of a pipe run further apart. Does nothing to other files.
  void WidenPipe() const;

 private:
  int number_ = -1;
};

// From now on, a ReadSome on this thread that is waiting for data throws once `flag` is true.
void InterruptReadsWhen(const std::atomic<bool>* flag);

}  // namespace hearken
