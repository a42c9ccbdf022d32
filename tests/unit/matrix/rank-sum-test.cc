#include "matrix/rank-sum.h"

#include "base/stopwatch.h"
#include "matrix/device-buffer.h"
#include "support/backends.h"
#include "support/test-support.h"

namespace hearken {
namespace {

class Nccl : public BackendTest {};
RUN_ON_A_GPU(Nccl);

TEST_P(Nccl, TheSumOfOneRankIsItsRowWhenEachPartWasStarted) {
  auto& device = dynamic_cast<NcclDevice&>(backend());
  try {
    device.LoadNccl();
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const Matrix values = RandomMatrix(1, 3001, 1);
  DeviceBuffer row(backend());
  const std::unique_ptr<RankSum> sum =
      device.JoinNccl(device.NewNcclId(), 0, 1, row.Assign(values));
  sum->Start(1000, 2001);
  sum->Start(0, 1000);
  for (const Stopwatch watch; !sum->Done();) ASSERT_LT(watch.Elapsed(), 60) << "NCCL is stuck";
  backend().Fill(row.view(), 0);
  sum->Collect();
  EXPECT_EQ(Download(backend(), row.view()), values);
}

}  // namespace
}  // namespace hearken
