#include <cstring>

#include "base/random.h"
#include "graph/fst/fst-graph.h"
#include "graph/fst/fst-header.h"
#include "lattice/determinize.h"
#include "lattice/hypotheses.h"
#include "search/beam-search.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr int kTokens = 3;

// A second kind of graph, with wide states whose low bits are all equal.
struct ListGraph {
  using State = uint64_t;
  struct Arc {
    int32_t token;
    int32_t word;
    float cost;
    int32_t target;
  };
  static State Wide(int32_t state) { return State{1} * state << 40; }

  int32_t largest_token() const { return kTokens; }
  State Start() const { return 0; }
  float FinalCost(State state) const { return finals[state >> 40]; }
  void Prefetch(State) const {}
  bool HasEpsilonArcs(State) const { return true; }
  void ForEachTokenArc(State state, auto visit) const {
    for (const Arc& arc : arcs[state >> 40]) {
      if (arc.token != 0) visit(arc.token, arc.word, arc.cost, Wide(arc.target));
    }
  }
  void ForEachEpsilonArc(State state, auto visit) const {
    for (const Arc& arc : arcs[state >> 40]) {
      if (arc.token == 0) visit(arc.word, arc.cost, Wide(arc.target));
    }
  }

  std::string ToVectorFst() const {
    std::string bytes = VectorFstHeader("standard", 0, std::ssize(finals));
    for (size_t state = 0; state < finals.size(); ++state) {
      AppendRaw(finals[state], bytes);
      AppendRaw<int64_t>(std::ssize(arcs[state]), bytes);
      for (const Arc& arc : arcs[state]) AppendRaw(arc, bytes);
    }
    return bytes;
  }

  std::vector<std::vector<Arc>> arcs;
  std::vector<float> finals;
};

// Epsilon arcs lead only to higher states, so they form no cycle. Some costs are negative.
ListGraph RandomGraph(int states, int arcs, uint64_t seed) {
  Random random(seed);
  ListGraph graph;
  graph.arcs.resize(states);
  for (int state = 0; state < states; ++state) {
    graph.finals.push_back(random.Below(2) == 0 ? random.Uniform(0, 2) : kInfiniteCost);
    for (int i = 0; i < arcs; ++i) {
      const int target = random.Below(states);
      const int token = target > state && random.Below(2) == 0 ? 0 : 1 + random.Below(kTokens);
      const int word = random.Below(2) * (1 + random.Below(3));
      graph.arcs[state].push_back({token, word, static_cast<float>(random.Uniform(-1, 3)), target});
    }
  }
  return graph;
}

void ListPaths(const ListGraph& graph, const Matrix& scores, int state, const Path& path,
               Hypotheses& all) {
  const int frame = static_cast<int>(path.tokens.size());
  if (frame == scores.rows() && graph.finals[state] != kInfiniteCost) {
    all.Add({path.words, path.tokens, path.graph_cost + graph.finals[state], path.acoustic_cost});
  }
  for (const ListGraph::Arc& arc : graph.arcs[state]) {
    if (arc.token != 0 && frame == scores.rows()) continue;
    Path longer = path;
    longer.graph_cost += arc.cost;
    if (arc.word != 0) longer.words.push_back(arc.word);
    if (arc.token != 0) {
      longer.tokens.push_back(arc.token);
      longer.acoustic_cost -= scores(frame, arc.token - 1);
    }
    ListPaths(graph, scores, arc.target, longer, all);
  }
}

SearchOptions Exhaustive(bool keep_lattice, float scale = 1, float lattice_beam = 3) {
  return {.acoustic_scale = scale,
          .beam = kInfiniteCost,
          .keep_lattice = keep_lattice,
          .lattice_beam = lattice_beam};
}

template <typename Graph>
SearchEnd Decode(BeamSearch<Graph>& search, const Matrix& scores) {
  search.Begin();
  for (int frame = 0; frame < scores.rows(); ++frame) search.Step(scores.Row(frame));
  return search.End();
}

TEST(BeamSearch, MatchesBruteForceOnRandomGraphs) {
  int decoded = 0;
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const ListGraph graph = RandomGraph(3 + seed % 5, 3, seed);
    const Matrix scores = RandomMatrix(1 + seed % 4, kTokens, seed, 3);
    const DeterminizeOptions settings{0.7, 0.5F * (seed % 11), 1e-5};
    Hypotheses all{settings.acoustic_scale, {}, {}};
    ListPaths(graph, scores, 0, {}, all);

    BeamSearch best_only(graph, Exhaustive(false, settings.acoustic_scale));
    BeamSearch search(graph, Exhaustive(true, settings.acoustic_scale, settings.beam));
    ASSERT_EQ(Decode(best_only, scores) == SearchEnd::kComplete, !all.best.empty());
    if (Decode(search, scores) != SearchEnd::kComplete) continue;
    ++decoded;
    // Going round the same arcs in another order can cost the same, so words are not compared.
    EXPECT_NEAR(all.Cost(best_only.BestPath()), all.Cost(all.Best()), 1e-4);
    ExpectSamePath(search.BestPath(), best_only.BestPath());

    const Lattice states = search.StateLattice();
    const Hypotheses kept = ListPaths(states, all.scale);
    ExpectBeamOf(kept, all, settings.beam);
    const Hypotheses words = ListPaths(Determinize(states, settings).lattice, all.scale);
    ExpectBeamOf(words, all, settings.beam);
    EXPECT_EQ(words.path_count(), std::ssize(words.best));
    if (settings.beam == 0) {
      EXPECT_LE(kept.path_count(), 2);
    }
  }
  EXPECT_GT(decoded, 100);
}

TEST(BeamSearch, PruningBoundsMemoryAndChangesNoResult) {
  const ListGraph graph = RandomGraph(300, 3, 1);
  const Matrix scores = RandomMatrix(2000, kTokens, 2, 3);
  for (const bool keep_lattice : {false, true}) {
    SearchOptions options = Exhaustive(keep_lattice, 1, 1.5);
    BeamSearch pruned(graph, options);
    options.prune_interval = scores.rows() + 1;
    BeamSearch unpruned(graph, options);
    ASSERT_EQ(Decode(pruned, scores), SearchEnd::kComplete);
    ASSERT_EQ(Decode(unpruned, scores), SearchEnd::kComplete);
    EXPECT_LT(pruned.node_count(), unpruned.node_count() * 0.6);
    ExpectSamePath(pruned.BestPath(), unpruned.BestPath());
    const Lattice lattice = pruned.StateLattice();
    const Lattice whole = unpruned.StateLattice();
    EXPECT_EQ(lattice.state_count(), whole.state_count());
    EXPECT_EQ(lattice.arcs.size(), whole.arcs.size());
    if (keep_lattice) {
      const std::vector<ListGraph::State> states = pruned.LatticeStates();
      for (const LatticeArc& arc : lattice.arcs) {
        const auto taken = [&](const ListGraph::Arc& own) {
          return own.cost == arc.weight.graph && ListGraph::Wide(own.target) == states[arc.target];
        };
        ASSERT_TRUE(std::ranges::any_of(graph.arcs[states[arc.source] >> 40], taken));
      }
    }
    ExpectSamePath(BestPath(lattice).value_or(Path()), unpruned.BestPath());
  }
}

TEST(BeamSearch, GoesOnAfterAnInterimEnd) {
  const ListGraph graph = RandomGraph(20, 4, 3);
  const Matrix scores = RandomMatrix(12, kTokens, 4, 3);
  BeamSearch search(graph, Exhaustive(true));
  Decode(search, scores);
  const Path expected = search.BestPath();
  search.Begin();
  for (int frame = 0; frame < scores.rows(); ++frame) {
    search.Step(scores.Row(frame));
    search.End();
    EXPECT_EQ(std::ssize(BestPath(search.StateLattice()).value_or(Path()).tokens), frame + 1);
  }
  ExpectSamePath(search.BestPath(), expected);
}

TEST(BeamSearch, TakesImpossibleAndEnormousScores) {
  const ListGraph graph{{{{1, 1, 0, 0}, {2, 2, 0, 0}, {3, 3, 0, 0}}}, {0}};
  constexpr float kNever = -kInfiniteCost;
  constexpr float kFloor = -1.7e38;
  const Matrix scores(5, 3,
                      {kNever, -2, kFloor, kFloor, kNever, kNever, kNever, kFloor, kNever, kNever,
                       kNever, kFloor, -1, -30, kNever});
  BeamSearch search(graph, SearchOptions::ForLattices());
  ASSERT_EQ(Decode(search, scores), SearchEnd::kComplete);
  EXPECT_EQ(search.BestPath().words, (std::vector{2, 1, 2, 3, 1}));
  const Lattice lattice = Determinize(search.StateLattice(), {.acoustic_scale = 0.1}).lattice;
  EXPECT_TRUE(ListPaths(lattice).best.contains({2, 1, 2, 3, 1}));

  BeamSearch deaf(graph, Exhaustive(false, 0));
  ASSERT_EQ(Decode(deaf, Matrix(1, 3, {kNever, -5, kNever})), SearchEnd::kComplete);
  EXPECT_EQ(deaf.BestPath().words, std::vector{2});
  EXPECT_EQ(Decode(search, Matrix(2, 3, {kNever, kNever, kNever, 0, 0, 0})), SearchEnd::kNoPath);
}

TEST(BeamSearch, NamesEpsilonCycles) {
  ListGraph graph{{{{0, 0, 1, 1}, {1, 0, 0, 0}}, {{0, 0, 0.5, 0}}}, {0, 0}};
  BeamSearch search(graph, Exhaustive(true));
  ASSERT_EQ(Decode(search, Matrix(2, 3)), SearchEnd::kComplete);
  EXPECT_EQ(search.BestPath().tokens, (std::vector{1, 1}));
  EXPECT_TRUE(FailsWith([&] { search.StateLattice(); }, {"cycle", "fstrmepsilon"}));
  graph.arcs[1][0].cost = -1.5;
  EXPECT_TRUE(FailsWith([&] { search.Begin(); }, {"cycle", "less than nothing"}));
}

TEST(ChooseCutoff, KeepsBetweenTheFewestAndTheMost) {
  const Matrix costs = RandomMatrix(1, 1000, 5, 50);
  std::vector<float> sorted(costs.values().begin(), costs.values().end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<float> scratch;
  const auto limit = [&](float beam, int fewest, int most) {
    const SearchOptions options{.beam = beam, .max_active = most, .min_active = fewest};
    return ChooseCutoff(options, costs.values(), scratch).limit;
  };
  EXPECT_EQ(limit(10, 5, 900), sorted[0] + 10);
  EXPECT_EQ(limit(10, 5, 30), sorted[29]);
  EXPECT_EQ(limit(kInfiniteCost, 5, 700), sorted[699]);
  EXPECT_EQ(limit(1, 800, 900), sorted[799]);
  EXPECT_EQ(limit(1, 200, 50), sorted[49]);
  EXPECT_GE(limit(1, 2000, 3000), sorted.back());
}

TEST(FstGraph, DecodesAsTheGraphThatWasWritten) {
  const TempDir dir;
  const ListGraph graph = RandomGraph(40, 4, 6);
  const Matrix scores = RandomMatrix(30, kTokens, 7, 3);
  BeamSearch expected(graph, Exhaustive(false));
  Decode(expected, scores);
  const std::string path = dir.Write("graph.fst", graph.ToVectorFst());
  for (const std::string& name : {path, "cat " + path + " |"}) {
    const FstGraph fst(name);
    BeamSearch search(fst, Exhaustive(false));
    Decode(search, scores);
    ExpectSamePath(search.BestPath(), expected.BestPath());
  }
}

TEST(FstGraph, RefusesOrSurvivesDamageAtEveryByte) {
  const TempDir dir;
  const std::string bytes = RandomGraph(3, 2, 8).ToVectorFst();
  for (size_t i = 0; i < bytes.size(); ++i) {
    const std::string cut = dir.Write(fmt::format("{}-cut.fst", i), bytes.substr(0, i));
    EXPECT_TRUE(FailsWith([&] { FstGraph{cut}; }, {"cut.fst"})) << i;
    for (const char value : {'\0', '\x7F', '\xFF'}) {
      std::string changed = bytes;
      changed[i] = value;
      try {
        const FstGraph graph(dir.Write(fmt::format("{}-{}.fst", i, int{value}), changed));
        BeamSearch search(graph, Exhaustive(true));
        if (Decode(search, Matrix(3, kTokens)) == SearchEnd::kNoPath) continue;
        EXPECT_EQ(search.BestPath().tokens.size(), 3U);
        EXPECT_GT(Determinize(search.StateLattice(), {}).lattice.state_count(), 0);
      } catch (const Error& error) {
        EXPECT_GT(std::strlen(error.what()), 0U);
      }
    }
  }
}

}  // namespace
}  // namespace hearken
