#pragma once
#include <functional>
#include <string>

#include "base/options.h"
#include "decoder/lattice-io.h"

namespace hearken {

// The --write-compact option.
struct LatticeFormOption {
  bool compact = true;

  void Register(Options& options);
  LatticeForm form() const { return compact ? LatticeForm::kCompact : LatticeForm::kExpanded; }
};

// Copies a table of lattices, passing each through `change`.
void TransformLattices(const std::string& rspecifier, const std::string& wspecifier,
                       LatticeForm form, const std::function<void(Lattice&)>& change);

// Takes the names and values of options. Throws UsageError for one that is infinite or NaN.
void RequireFinite(std::initializer_list<std::pair<std::string_view, double>> options);

}  // namespace hearken
