#include "lattice/lattice-table.h"

#include <cmath>

#include "table/table.h"

namespace hearken {

void LatticeFormOption::Register(Options& options) {
  options.Add("write-compact", &compact,
              "Write compact lattices, whose arcs have a word and a string of tokens; false writes "
              "one token on each arc.");
}

void ScaleOptions::Register(Options& options) {
  options.Add("acoustic-scale", &acoustic_scale, "Multiplies the acoustic costs.");
  options.Add("ascale-factor", &ascale_factor,
              "A further factor on the acoustic costs, so that scripts can sweep --acoustic-scale "
              "over integers.");
  options.Add("inv-acoustic-scale", &inv_acoustic_scale,
              "Divides the acoustic costs, in place of --acoustic-scale.");
  options.Add("lm-scale", &lm_scale, "Multiplies the graph costs.");
}

LatticeScale ScaleOptions::Resolve() const {
  if (inv_acoustic_scale == 0 || (inv_acoustic_scale != 1 && acoustic_scale != 1)) {
    throw UsageError("--inv-acoustic-scale cannot be 0, or go with --acoustic-scale");
  }
  const double acoustic = acoustic_scale * (ascale_factor / inv_acoustic_scale);
  RequireFinite({{"ascale-factor", ascale_factor},
                 {"inv-acoustic-scale", inv_acoustic_scale},
                 {"acoustic-scale", acoustic},
                 {"lm-scale", lm_scale}});
  return {.graph = lm_scale, .acoustic = acoustic};
}

void ForEachLattice(const std::string& rspecifier, Tally& tally,
                    const std::function<void(const std::string& key, Lattice&)>& visit) {
  TableReader<Lattice> reader(rspecifier);
  for (auto& entry : reader) {
    if (!SortTopologically(entry.value)) {
      tally.Skip(entry.key, "it has a cycle, so it is not a decoder's output");
    } else if (!ComputeSlacks(entry.value)) {
      tally.Skip(entry.key, "no path leads to a final state");
    } else {
      WithContext(reader.Where(), [&] { visit(entry.key, entry.value); });
    }
  }
}

void TransformLattices(const std::string& rspecifier, const std::string& wspecifier,
                       LatticeForm form, const std::function<void(Lattice&)>& change) {
  TableReader<Lattice> reader(rspecifier);
  TableWriter<FormedLattice> writer(wspecifier);
  Tally tally("lattice");
  for (auto& [key, lattice] : reader) {
    change(lattice);
    writer.Write(key, {lattice, form});
    tally.Done();
  }
  tally.Finish(writer);
}

void RequireFinite(std::initializer_list<std::pair<std::string_view, double>> options) {
  for (const auto& [name, value] : options) {
    // Costs are floats, and with a larger factor two of them could overflow and then cancel.
    if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
      throw UsageError("--{} is {} but must be finite", name, value);
    }
  }
}

}  // namespace hearken
