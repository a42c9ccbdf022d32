#pragma once
#include <functional>
#include <string>

#include "base/options.h"
#include "base/tally.h"
#include "lattice/lattice-io.h"

namespace hearken {

// The --write-compact option.
struct LatticeFormOption {
  bool compact = true;

  void Register(Options& options);
  LatticeForm form() const { return compact ? LatticeForm::kCompact : LatticeForm::kExpanded; }
};

// The options that weigh acoustic against graph costs.
struct ScaleOptions {
  double acoustic_scale = 1;
  double ascale_factor = 1;
  double inv_acoustic_scale = 1;
  double lm_scale = 1;

  void Register(Options& options);

  // Throws UsageError.
  LatticeScale Resolve() const;
};

// Calls `visit` with each lattice of a table, topologically sorted. One that has a cycle or no
// path is skipped in `tally`; the others are for `visit` to count.
void ForEachLattice(const std::string& rspecifier, Tally& tally,
                    const std::function<void(const std::string& key, Lattice&)>& visit);

// Copies a table of lattices, passing each through `change`.
void TransformLattices(const std::string& rspecifier, const std::string& wspecifier,
                       LatticeForm form, const std::function<void(Lattice&)>& change);

// Takes the names and values of options. Throws UsageError for one that is no finite float.
void RequireFinite(std::initializer_list<std::pair<std::string_view, double>> options);

}  // namespace hearken
