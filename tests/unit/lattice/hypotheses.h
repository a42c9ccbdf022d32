#pragma once
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <vector>

#include "lattice/lattice.h"

namespace hearken {

// The best path for each word sequence, found by listing every path.
struct Hypotheses {
  double scale = 1;
  std::map<std::vector<int32_t>, Path> best;
  std::vector<Path> paths;

  int path_count() const { return static_cast<int>(paths.size()); }
  double Cost(const Path& path) const { return path.graph_cost + scale * path.acoustic_cost; }

  void Add(const Path& path) {
    paths.push_back(path);
    const auto [entry, added] = best.emplace(path.words, path);
    if (!added && Cost(path) < Cost(entry->second)) entry->second = path;
  }

  const Path& Best() const {
    const auto cheaper = [&](auto& a, auto& b) { return Cost(a.second) < Cost(b.second); };
    return std::min_element(best.begin(), best.end(), cheaper)->second;
  }
};

inline void ListPaths(const Lattice& lattice, int32_t state, const Path& path, Hypotheses& all) {
  const auto extended = [&](int32_t word, const LatticeWeight& weight) {
    Path longer = path;
    if (word != 0) longer.words.push_back(word);
    for (const int32_t token : lattice.Tokens(weight)) longer.tokens.push_back(token);
    longer.graph_cost += weight.graph;
    longer.acoustic_cost += weight.acoustic;
    return longer;
  };
  if (lattice.finals[state].possible()) all.Add(extended(0, lattice.finals[state]));
  for (const LatticeArc& arc : lattice.arcs) {
    if (arc.source == state) ListPaths(lattice, arc.target, extended(arc.word, arc.weight), all);
  }
}

inline Hypotheses ListPaths(const Lattice& lattice, double scale = 1) {
  Hypotheses all{scale, {}, {}};
  if (lattice.state_count() > 0) ListPaths(lattice, lattice.start, {}, all);
  return all;
}

inline void ExpectSamePath(const Path& actual, const Path& expected) {
  EXPECT_EQ(actual.words, expected.words);
  EXPECT_EQ(actual.tokens, expected.tokens);
  EXPECT_NEAR(actual.graph_cost, expected.graph_cost, 1e-3);
  EXPECT_NEAR(actual.acoustic_cost, expected.acoustic_cost, 1e-3);
}

// `actual` has the right path for each sequence of `all` within the beam, and invents none.
inline void ExpectBeamOf(const Hypotheses& actual, const Hypotheses& all, double beam) {
  for (const auto& [words, path] : all.best) {
    if (all.Cost(path) > all.Cost(all.Best()) + std::max(beam - 1e-3, 0.0)) continue;
    ASSERT_TRUE(actual.best.contains(words));
    ExpectSamePath(actual.best.at(words), path);
  }
  for (const auto& [words, path] : actual.best) {
    ASSERT_TRUE(all.best.contains(words));
    EXPECT_GE(all.Cost(path), all.Cost(all.best.at(words)) - 1e-3);
  }
}

}  // namespace hearken
