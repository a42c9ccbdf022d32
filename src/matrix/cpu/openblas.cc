#include "matrix/cpu/openblas.h"

#include <cblas.h>
#include <sched.h>

#include <algorithm>
#include <mutex>
#include <semaphore>

#include "base/strings.h"

namespace hearken::cpu {
namespace {

// As it loads, OpenBLAS starts a thread for each core that the loading thread may use.
class OnOneCore {
 public:
  OnOneCore() {
    const int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof(saved_), &saved_) != 0) return;
    cpu_set_t one{};
    CPU_SET(core, &one);
    is_pinned_ = sched_setaffinity(0, sizeof(one), &one) == 0;
  }
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore() {
    if (is_pinned_) sched_setaffinity(0, sizeof(saved_), &saved_);
  }

 private:
  cpu_set_t saved_{};
  bool is_pinned_ = false;
};

void Load() {
  [[maybe_unused]] static const bool kLoaded = [] {
    const OnOneCore pin;
    HEARKEN_LATE(kOpenBlas, openblas_set_num_threads)(1);
    return true;
  }();
}

// Each call takes a buffer from a table in OpenBLAS, which has two for each thread of its build's
// limit, and at least 50.
class CallSlot {
 public:
  CallSlot() { Slots().acquire(); }
  CallSlot(const CallSlot&) = delete;
  CallSlot& operator=(const CallSlot&) = delete;
  ~CallSlot() { Slots().release(); }

 private:
  static std::counting_semaphore<>& Slots() {
    static std::counting_semaphore<> slots([] {
      int threads = 0;
      for (const std::string_view word :
           SplitWords(HEARKEN_LATE(kOpenBlas, openblas_get_config)())) {
        if (word.starts_with("MAX_THREADS="))
          threads = ParseNumber<int>(word.substr(word.find('=') + 1)).value_or(0);
      }
      return std::max(50, 2 * threads);
    }());
    return slots;
  }
};

template <typename View>
int LeadingDimension(const View& view) {
  return std::max(static_cast<int>(view.stride()), view.cols());
}

}  // namespace

std::string OpenBlasCore() {
  Load();
  return HEARKEN_LATE(kOpenBlas, openblas_get_corename)();
}

std::string DescribeOpenBlas() {
  Load();
  const std::vector<std::string_view> config =
      SplitWords(HEARKEN_LATE(kOpenBlas, openblas_get_config)());
  return fmt::format("OpenBLAS {} ({} kernels)", config.at(1), OpenBlasCore());
}

void BlasMultiply(ConstMatrixView a, bool transpose_a, ConstMatrixView b, bool add, MatrixView c) {
  if (c.empty()) return;
  Load();
  const CallSlot slot;
  const float kept = add ? 1 : 0;
  HEARKEN_LATE(kOpenBlas, cblas_sgemm)
  (CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans, CblasNoTrans, c.rows(), c.cols(),
   b.rows(), 1, a.data(), LeadingDimension(a), b.data(), LeadingDimension(b), kept, c.data(),
   LeadingDimension(c));
}

}  // namespace hearken::cpu
