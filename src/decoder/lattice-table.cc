#include "decoder/lattice-table.h"

#include <cmath>

#include "base/tally.h"
#include "io/table.h"

namespace hearken {

void LatticeFormOption::Register(Options& options) {
  options.Add("write-compact", &compact,
              "Write arcs with a word and a string of tokens; false writes one token on each arc.");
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
    if (!std::isfinite(value)) throw UsageError("--{} is {} but must be finite", name, value);
  }
}

}  // namespace hearken
