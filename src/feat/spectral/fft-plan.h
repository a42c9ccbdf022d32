#pragma once
#include <vector>

namespace hearken {

// The tables for a Fourier transform of `size` real values, of any size; fft-inl.h runs it.
// An even size is transformed as half as many complex points and then unpacked. The complex
// transform is mixed-radix decimation in frequency, in place, so its output is out of order.
struct FftPlan {
  struct Root {
    float real;
    float imag;
  };

  explicit FftPlan(int real_size);

  bool packed() const { return size % 2 == 0; }

  int size;
  int points;                      // Of the complex transform.
  std::vector<int> radices;        // One for each pass; their product is `points`.
  std::vector<Root> roots;         // [k] is exp(-2 pi i k / points).
  std::vector<Root> unpack_roots;  // [k] is exp(-2 pi i k / size), up to k = points / 2.
  std::vector<int> position;       // [k] is the point at which frequency k ends up.
};

}  // namespace hearken
