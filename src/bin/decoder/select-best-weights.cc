#include <algorithm>
#include <cmath>

#include "base/tool.h"
#include "scoring/best-cell.h"
#include "table/codec.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Print the row and column, from 0, with the fewest errors in a matrix of error counts.\n"
        "Of cells that tie, it takes the middle, as hearken train, pack and decode --sweep do.",
        "echo '[ 9 4 4 4 7 ]' | select-best-weights -");
    const auto [in] = cli.Parse("matrix-in");
    const auto errors = hearken::ReadObject<hearken::DoubleMatrix>(in);
    constexpr size_t kMostCells = 10000;
    if (errors.empty() || errors.size() > kMostCells ||
        !std::ranges::all_of(errors.values(), [](double count) { return std::isfinite(count); })) {
      throw hearken::Error("{} must hold from 1 to {} error counts, all finite", in, kMostCells);
    }
    const hearken::GridCell best = hearken::ChooseBestCell(errors);
    fmt::print("{} {}\n", best.row, best.col);
  });
}
