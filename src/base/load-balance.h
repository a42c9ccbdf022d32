#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace hearken {

struct Share {
  std::vector<size_t> items;  // Places among the weights, in rising order.
  int64_t load = 0;           // The sum of their weights.
};

// Divides items into `count` shares whose loads are nearly equal. The result depends only on the
// arguments.
std::vector<Share> BalanceLoad(std::span<const int64_t> weights, int count);

}  // namespace hearken
