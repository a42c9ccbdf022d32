#include "base/options.h"

#include "base/tool.h"
#include "support/test-support.h"

namespace hearken {
namespace {

class OptionsTest : public testing::Test {
 protected:
  void Register(Options& target) {
    target.Add("use-energy", &energy, "Add energy.");
    target.Add("num_bins", &bins, "Number of bins.");
    target.Add("beam", &beam, "Beam.");
    target.Add("symbol", &symbol, "A symbol.");
  }
  void SetUp() override { Register(options); }

  Options options;
  bool energy = false;
  int bins = 23;
  float beam = 16;
  std::string symbol;
  TempDir dir;
};

TEST_F(OptionsTest, FollowsKaldisRules) {
  options.Set("--use_energy");
  options.Set("--num-bins=40");
  options.Set("--symbol=a=b");
  EXPECT_TRUE(energy);
  EXPECT_EQ(bins, 40);
  EXPECT_EQ(symbol, "a=b");
  EXPECT_TRUE(options.WasSet("num-bins"));
  EXPECT_FALSE(options.WasSet("beam"));
}

enum class Window { kHann, kHamming, kBox };
constexpr std::string_view EnumNames(Window) { return "hann hamming box"; }

TEST(EnumOptions, AreReadAndWrittenByName) {
  Window window = Window::kHamming;
  std::optional<Window> other;
  Options options;
  options.Add("window", &window, "");
  options.Add("other", &other, "");
  EXPECT_EQ(options.ToConfig(), "--window=hamming\n--other=auto\n");
  options.Set("--window=Box");
  options.Set("--other=hann");
  EXPECT_EQ(window, Window::kBox);
  EXPECT_EQ(other, Window::kHann);
  EXPECT_EQ(options.ToConfig(), "--window=box\n--other=hann\n");
  options.Set("--other=auto");
  EXPECT_FALSE(other);
  EXPECT_TRUE(FailsWith([&] { options.Set("--window=ham"); },
                        {"--window must be hann, hamming or box, not 'ham'"}));
}

TEST_F(OptionsTest, RefusesBadSettings) {
  EXPECT_TRUE(FailsWith([&] { options.Set("--num-bins=4.5"); }, {"--num-bins", "whole", "4.5"}));
  EXPECT_TRUE(FailsWith([&] { options.Set("--num-bins=99999999999"); }, {"--num-bins"}));
  EXPECT_TRUE(FailsWith([&] { options.Set("--beam=nan"); }, {"--beam"}));
  EXPECT_TRUE(FailsWith([&] { options.Set("--beam"); }, {"--beam=VALUE"}));
  EXPECT_TRUE(FailsWith([&] { options.Set("--use-energy=maybe"); }, {"true or false"}));
  EXPECT_TRUE(FailsWith([&] { options.Set("--num-bin=3"); }, {"did you mean --num-bins"}));
  EXPECT_EQ(bins, 23);
}

TEST_F(OptionsTest, ReadsAConfigFileFromWindows) {
  options.ReadConfig(dir.Write("c", "\xEF\xBB\xBF--beam=7 # narrow\r\n\r\n--symbol=#0\r\n"));
  EXPECT_EQ(beam, 7);
  EXPECT_EQ(symbol, "#0");
  EXPECT_TRUE(FailsWith([&] { options.ReadConfig(dir.Write("d", "\nbeam=1\n")); }, {"/d:2"}));
  EXPECT_TRUE(FailsWith([&] { options.ReadConfig(dir.Path("absent")); }, {"absent"}));
}

TEST_F(OptionsTest, ReadsItsOwnConfigBack) {
  beam = 0.1F;
  const std::string path = dir.Write("c", options.ToConfig());
  beam = 0;
  options.ReadConfig(path);
  EXPECT_EQ(beam, 0.1F);
}

TEST_F(OptionsTest, CommandLineOverridesConfigWhereverItStands) {
  const std::string config = "--config=" + dir.Write("c", "--beam=7\n--num-bins=40\n");
  CommandLine cli({"--beam=9", "in", config, "--", "--out"});
  Register(cli);
  const auto [in, out, extra] = cli.Parse("in", "out", "[extra]");
  EXPECT_EQ(beam, 9);
  EXPECT_EQ(bins, 40);
  EXPECT_EQ(in, "in");
  EXPECT_EQ(out, "--out");
  EXPECT_EQ(extra, "");
}

TEST(CommandLineTest, CountsArguments) {
  EXPECT_TRUE(FailsWith([] { CommandLine({"a"}).Parse("in", "out"); }, {"too few", "<in> <out>"}));
  EXPECT_TRUE(FailsWith([] { CommandLine({"a", "b", "c"}).Parse("in"); }, {"too many"}));
}

// The exit status and the standard error of a tool with this body.
std::pair<int, std::string> Outcome(void (*body)(CommandLine&)) {
  std::string name = "/bin/tool";
  char* argv = name.data();
  testing::internal::CaptureStderr();
  const int status = RunTool(1, &argv, body);
  SetProgramName("hearken");
  return {status, testing::internal::GetCapturedStderr()};
}

TEST(RunToolTest, TurnsEachFailureIntoOneLineAndAStatus) {
  using Expected = std::pair<int, std::string>;
  EXPECT_EQ(Outcome([](CommandLine&) {}), Expected(0, ""));
  EXPECT_EQ(Outcome([](CommandLine&) { WithContext("file", [] { throw Error("bad"); }); }),
            Expected(1, "tool: error: file: bad\n"));
  EXPECT_EQ(Outcome([](CommandLine&) { throw UsageError("odd"); }),
            Expected(2, "tool: error: odd\n"));
  EXPECT_EQ(Outcome([](CommandLine&) { throw BrokenPipe(); }), Expected(141, ""));
  const auto [status, message] = Outcome([](CommandLine&) { HEARKEN_CHECK(1 + 1 == 3); });
  EXPECT_EQ(status, 1);
  EXPECT_NE(message.find("bug"), std::string::npos);
}

}  // namespace
}  // namespace hearken
