#include "feat/map-features.h"

#include "base/tally.h"
#include "table/table.h"

namespace hearken {

void MapFeatures(const std::string& rspecifier, const std::string& wspecifier,
                 const FeatureMap& map, const std::function<void()>& before_close) {
  TableReader<Matrix> reader(rspecifier);
  TableWriter<Matrix> writer(wspecifier);
  Tally tally;
  for (auto& entry : reader) {
    std::string why_not = "it has no frames";
    Matrix result;
    if (!entry.value.empty()) {
      result = WithContext(reader.Where(),
                           [&] { return map(entry.key, std::move(entry.value), why_not); });
    }
    if (result.empty()) {
      tally.Skip(entry.key, why_not);
    } else {
      writer.Write(entry.key, result);
      tally.Done();
    }
  }
  if (before_close) before_close();
  tally.Finish(writer);
}

}  // namespace hearken
