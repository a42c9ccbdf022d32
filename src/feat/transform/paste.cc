#include "feat/transform/paste.h"

#include <algorithm>
#include <vector>

#include "feat/map-features.h"
#include "feat/transform/frames.h"
#include "table/copy.h"
#include "table/table.h"

namespace hearken {
namespace {

// Nothing, with the reason in `why_not`, unless the lengths agree.
Matrix PasteIfAlike(std::span<const ConstMatrixView> parts, int tolerance, std::string& why_not) {
  const auto [shortest, longest] = std::ranges::minmax(parts, {}, &ConstMatrixView::rows);
  if (shortest.rows() == 0) {
    why_not = "one of its parts has no frames";
  } else if (longest.rows() - shortest.rows() > tolerance) {
    why_not =
        fmt::format("its parts have {} to {} frames, further apart than --length-tolerance={}",
                    shortest.rows(), longest.rows(), tolerance);
  } else {
    return PasteFrames(parts);
  }
  return {};
}

void PasteTables(int tolerance, std::span<const std::string> inputs, const std::string& output) {
  std::vector<RandomAccessTableReader<Matrix>> others;
  // No key comes twice, so an archive need not keep the entries that have been used.
  for (const std::string& input : inputs.subspan(1)) others.emplace_back("o," + input);
  const auto paste = [&](const std::string& key, const Matrix& first, std::string& why_not) {
    std::vector<ConstMatrixView> parts{first};
    for (auto& other : others) {
      const Matrix* part = other.Find(key);
      if (part == nullptr) {
        why_not = fmt::format("it is not in {}", other.name());
        return Matrix();
      }
      parts.push_back(*part);
    }
    return PasteIfAlike(parts, tolerance, why_not);
  };
  MapFeatures(inputs[0], output, paste, [&] {
    for (auto& other : others) other.Close();
  });
}

}  // namespace

void PasteOptions::Register(Options& options) {
  options.Add("length-tolerance", &length_tolerance,
              "Frames by which the parts may differ in length; the longer ones lose their ends.");
  options.Add("binary", &binary, "Write a plain file in binary; for a table in text, use ark,t.");
}

void PasteFeatures(const PasteOptions& options, std::span<const std::string> inputs,
                   const std::string& output) {
  if (options.length_tolerance < 0) {
    throw UsageError("--length-tolerance={} must not be negative", options.length_tolerance);
  }
  bool tables = false;
  for (const std::string& input : inputs) tables = AreTables(input, output);
  if (tables) return PasteTables(options.length_tolerance, inputs, output);

  std::vector<Matrix> matrices;
  for (const std::string& input : inputs) matrices.push_back(ReadObject<Matrix>(input));
  std::string why_not;
  const Matrix pasted = PasteIfAlike(std::vector<ConstMatrixView>(matrices.begin(), matrices.end()),
                                     options.length_tolerance, why_not);
  if (pasted.empty()) throw Error("cannot make {}: {}", output, why_not);
  WriteObject(output, options.binary, pasted);
}

}  // namespace hearken
