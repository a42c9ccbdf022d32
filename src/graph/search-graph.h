#pragma once
#include <concepts>
#include <cstdint>
#include <span>

namespace hearken {

// What the search needs of a graph. A state is any integer, so a graph may pack several things
// into one, and make up its arcs as they are asked for. Token t is scored by column t - 1; token
// 0 takes no frame, and word 0 is no word.
template <typename Graph, typename State = typename Graph::State>
concept SearchGraph = std::integral<State> &&
    requires(Graph& graph, State state,
             void (*visit_token_arc)(int32_t token, int32_t word, float cost, State target),
             void (*visit_epsilon_arc)(int32_t word, float cost, State target)) {
  { graph.largest_token() } -> std::same_as<int32_t>;
  { graph.Start() } -> std::same_as<State>;
  { graph.FinalCost(state) } -> std::same_as<float>;  // Infinite unless the state is final.
  graph.Prefetch(state);                              // Its arcs will be wanted soon.
  graph.ForEachTokenArc(state, visit_token_arc);      // Arcs with token 0 are ignored here.
  { graph.HasEpsilonArcs(state) } -> std::same_as<bool>;
  graph.ForEachEpsilonArc(state, visit_epsilon_arc);
};

// A graph with no epsilon arcs that is told what each token costs at each frame, and so can pass
// over most arcs. It may leave out any whose cost and token's cost together exceed budget().
template <typename Graph, typename State = typename Graph::State>
concept PruningGraph = std::integral<State> &&
    requires(Graph& graph, State state, std::span<const float> token_costs, float (*budget)(),
             void (*visit)(int32_t token, int32_t word, float cost, State target)) {
  { graph.largest_token() } -> std::same_as<int32_t>;
  { graph.Start() } -> std::same_as<State>;
  { graph.FinalCost(state) } -> std::same_as<float>;
  graph.BeginFrame(token_costs);  // They stay in place until the next call.
  graph.ForEachTokenArc(state, budget, visit);
  // However cheap a tentative state is, it pushes no other out of the beam.
  { graph.has_tentative_states() } -> std::same_as<bool>;
  { graph.IsTentative(state) } -> std::same_as<bool>;
};

}  // namespace hearken
