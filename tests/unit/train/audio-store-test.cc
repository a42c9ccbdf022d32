#include "train/audio-store.h"

#include "audio/wav.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(AudioStore, GivesTheSameSamplesWhetherItKeepsThemOrNot) {
  const TempDir dir;
  const Matrix noise = RandomMatrix(1, 8000, 1, 3000);
  Output output = Output::ToPath(dir.Path("a.wav"));
  WriteWav(output, {8000, 1, {noise.values().begin(), noise.values().end()}});
  output.Close();
  std::vector<CorpusUtterance> utterances(3);
  utterances[0].audio = utterances[2].audio = dir.Path("a.wav");
  utterances[1].audio = dir.Path("absent.wav");
  utterances[2].span = {0.25, 0.5};

  ThreadPool pool(2);
  AudioStore kept(8000, {});
  AudioStore reread(8000, {}, 0);
  for (AudioStore* store : {&kept, &reread}) {
    EXPECT_NE(store->Add(utterances, pool)[1].find("absent.wav"), std::string::npos);
    ASSERT_EQ(store->size(), 2);
  }
  EXPECT_EQ(kept.fingerprint(), reread.fingerprint());
  EXPECT_EQ(kept.Read(0), reread.Read(0));
  const Samples segment = reread.Read(1);
  EXPECT_EQ(kept.Read(1), segment);
  ASSERT_EQ(segment.size(), 2000);
  for (int i = 0; i < 2000; ++i) ASSERT_NEAR(segment[i], noise(0, 2000 + i), 0.6);
}

}  // namespace
}  // namespace hearken
