#include "search/search-options.h"

#include <cmath>

namespace hearken {
namespace {

void Require(bool condition, std::string_view name, double value, std::string_view rule) {
  if (!condition) throw UsageError("--{} is {:g} but must be {}", name, value, rule);
}

}  // namespace

SearchOptions SearchOptions::ForLattices() {
  SearchOptions options;
  options.keep_lattice = true;
  options.min_active = 200;
  return options;
}

void SearchOptions::Register(Options& options) {
  options.Add(
      "acoustic-scale", &acoustic_scale,
      "Scale of the acoustic log-likelihoods against the graph's costs; about 1 suits CTC models.");
  options.Add("beam", &beam,
              "Drop paths that cost this much more than the best; a wider beam is slower and more "
              "accurate.");
  options.Add("max-active", &max_active,
              "Narrow the beam to keep at most this many states on a frame.");
  options.Add("min-active", &min_active,
              "Widen the beam to keep at least this many states on a frame.");
  options.Add(
      "beam-delta", &beam_delta,
      "Added to the next frame's beam when --max-active or --min-active has changed the beam.");
  options.Add("hash-ratio", &hash_ratio,
              "Has no effect; accepted for Eesen's and Kaldi's scripts.");
  if (!keep_lattice) return;
  options.Add("lattice-beam", &lattice_beam,
              "Keep in the lattice the paths that cost at most this much more than the best.");
  options.Add(
      "prune-interval", &prune_interval,
      "The fewest frames between two prunings of the lattice; it changes only memory and time.");
}

void SearchOptions::Check() const {
  Require(acoustic_scale >= 0 && std::isfinite(acoustic_scale), "acoustic-scale", acoustic_scale,
          "finite and at least 0");
  Require(beam > 0, "beam", beam, "above 0");
  Require(max_active > 0, "max-active", max_active, "above 0");
  Require(min_active >= 0, "min-active", min_active, "at least 0");
  Require(beam_delta >= 0, "beam-delta", beam_delta, "at least 0");
  Require(lattice_beam >= 0, "lattice-beam", lattice_beam, "at least 0");
  Require(prune_interval > 0, "prune-interval", prune_interval, "above 0");
}

}  // namespace hearken
