#include "matrix/cpu/workers.h"

#include <algorithm>
#include <cstdint>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace hearken::cpu {
namespace {

#ifdef __SSE__
class FlushDenormals {
 public:
  FlushDenormals() { _mm_setcsr(saved_ | kFlushResults | kFlushOperands); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushResults = 0x8000;
  static constexpr unsigned kFlushOperands = 0x0040;
  unsigned saved_ = _mm_getcsr();
};
#else
struct FlushDenormals {};  // Arm handles them at full speed.
#endif

}  // namespace

Range Part(int count, int parts, int index, int unit) {
  const int64_t units = DivideUp<int64_t>(count, unit);
  const auto edge = [&](int part) {
    return static_cast<int>(std::min<int64_t>(units * part / parts * unit, count));
  };
  return {edge(index), edge(index + 1)};
}

void Workers::ForEach(int count, const std::function<void(int, Scratch&)>& task) {
  pool_.ParallelFor(count, [&](int index, int worker) {
    [[maybe_unused]] const FlushDenormals flush;
    task(index, scratch_[worker]);
  });
}

void Workers::ForRanges(int count, int grain, const std::function<void(Range)>& task) {
  ForEach(static_cast<int>(DivideUp<int64_t>(count, grain)), [&](int index, Scratch&) {
    const int begin = index * grain;
    task({begin, begin + std::min(grain, count - begin)});
  });
}

}  // namespace hearken::cpu
