#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace hearken {

struct GpuSurvey;

// gpu-self-check starts a line for each op, and ends it with the outcome.
inline constexpr std::string_view kCheckLineStart = "checking ";
inline constexpr std::string_view kCheckFailed = "FAILED: ";
inline constexpr std::string_view kCheckPassed = "every op agrees with the CPU";

// What the self-check found on a card.
struct GpuVerdict {
  std::string fault;  // One clause, which names the op; empty if it passed.
  // Otherwise the check was cut short, by a full card perhaps, and is run again next time.
  bool is_final = true;
  std::string path = {};  // Of the file that keeps it, if one does.

  bool passed() const { return fault.empty(); }
};

// The self-check of one card, with the survey's driver and module.
class GpuSelfCheck {
 public:
  GpuSelfCheck(const GpuSurvey& survey, int device);

  std::optional<GpuVerdict> Recall() const;
  // Runs gpu-self-check, unless another job just has. That is a process of its own, since a bad
  // access ruins a CUDA context. This one must not hold the card, which may admit only one.
  GpuVerdict Run() const;
  // All that it prints, with timings. A failure is kept, as by Run.
  std::string Report(GpuVerdict& verdict) const;

 private:
  GpuVerdict RunChild(bool with_timings, std::string& output) const;
  void Keep(GpuVerdict& verdict) const;

  const GpuSurvey& survey_;
  int device_;
  std::string subject_;  // The card, the driver and the build.
  std::string path_;     // Empty if there is no cache.
};

}  // namespace hearken
