#include <algorithm>

#include "commands/train/dictionary.h"
#include "commands/train/training-plan.h"
#include "support/test-support.h"

namespace hearken {
namespace {

struct MadeUpCorpus {
  // Utterances of 5 s each.
  MadeUpCorpus(int count, int speakers, bool text_by_speaker = false)
      : utterances(count), audio(count, {16000, 5}) {
    for (int i = 0; i < count; ++i) {
      utterances[i].key = std::to_string(i);
      utterances[i].speaker = std::to_string(i % speakers);
      utterances[i].text = text_by_speaker ? utterances[i].speaker : utterances[i].key;
    }
    held = HoldOutValidation(utterances, audio);
  }

  int64_t CountHeld() const { return std::ranges::count(held.is_held, true); }

  std::vector<CorpusUtterance> utterances;
  std::vector<AudioFacts> audio;
  HeldOut held;
};

TEST(TrainingPlan, HoldsOutWholeSpeakersIfThereAreEnough) {
  const MadeUpCorpus corpus(200, 20);
  EXPECT_EQ(corpus.CountHeld(), 20);
  EXPECT_EQ(corpus.held.speakers, 2);
  for (int i = 20; i < 200; ++i) EXPECT_EQ(corpus.held.is_held[i], corpus.held.is_held[i % 20]);
}

TEST(TrainingPlan, OtherwiseHoldsOutUtterances) {
  for (const MadeUpCorpus& corpus : {MadeUpCorpus(200, 9), MadeUpCorpus(200, 20, true)}) {
    EXPECT_EQ(corpus.CountHeld(), 20);
    EXPECT_EQ(corpus.held.speakers, 0);
  }
  EXPECT_EQ(MadeUpCorpus(2, 1).CountHeld(), 1);
  EXPECT_EQ(MadeUpCorpus(5000, 1).CountHeld(), 20 * 60 / 5);
}

TEST(TrainingPlan, FollowsTheRateOfMostOfTheAudio) {
  EXPECT_EQ(ChooseSampleRate(std::vector<AudioFacts>{{8000, 3}, {44100, 1}, {16000, 1}}), 8000);
  EXPECT_EQ(ChooseSampleRate(std::vector<AudioFacts>{{8000, 1}, {8000, 1}, {48000, 3}}), 16000);
}

TEST(TrainingPlan, GivesMoreAudioALargerNetworkAndFewerEpochs) {
  TrainerOptions last = ChooseSchedule(1, 1, false);
  for (const int hours : {2, 10, 50, 1000}) {
    const TrainerOptions next = ChooseSchedule(hours * 360, hours * 3600, false);
    next.Check();
    EXPECT_GT(next.cells, last.cells);
    EXPECT_LE(next.epochs, last.epochs);
    last = next;
  }
  EXPECT_EQ(ChooseSchedule(1440, 4 * 3600, false).epochs, 17);
  EXPECT_EQ(ChooseSchedule(1440, 4 * 3600, true).epochs, 9);
  EXPECT_EQ(ChooseSchedule(1440, 4 * 3600, false).batch_size, 5);
}

TEST(TrainingPlan, AStreamingNetworkGetsMoreEpochsOnUnderAnHour) {
  EXPECT_EQ(ChooseStreamingEpochs(38, 2300), 57);
  EXPECT_EQ(ChooseStreamingEpochs(140, 120), 150);
  EXPECT_EQ(ChooseStreamingEpochs(29, 4700), 29);
}

TEST(TrainingPlan, FramesAreLongerOnlyIfAllTheSpeechIsSlowEnough) {
  std::vector<double> rates(100, 6);
  EXPECT_EQ(ChooseSubsampling(rates), 4);
  rates[7] = 24;
  EXPECT_EQ(ChooseSubsampling(rates), 3);
  EXPECT_EQ(ChooseSubsampling(std::vector<double>(100, 11)), 3);
}

TEST(Dictionary, SpellsCharactersWithASpaceBetweenWords) {
  Dictionary dictionary({}, {});
  EXPECT_EQ(dictionary.Label("да ад"), (std::vector<int32_t>{2, 3, 1, 3, 2}));
  EXPECT_EQ(dictionary.units().Symbol(1), "<space>");
  EXPECT_EQ(dictionary.FindUnknownWord("a </s>"), "</s>");
}

TEST(Dictionary, BringsALexiconsWordsUnderTheTextRules) {
  const TempDir dir;
  Dictionary dictionary(
      ReadPronunciations(dir.Write("lexicon", "A. EY\nA AH\nMR. M R\nZOO Z UW\nRUM R AH M\n")),
      {.letter_case = CaseRule::kLower});
  EXPECT_EQ(dictionary.FindUnknownWord("a mr b"), "b");
  EXPECT_EQ(dictionary.Label("a mr"), (std::vector<int32_t>{1, 2, 3}));
  EXPECT_EQ(dictionary.units().Symbol(1), "AH");
  EXPECT_EQ(dictionary.ListWords(), (std::vector<std::string>{"a", "mr", "rum"}));
}

TEST(Dictionary, OutputsFollowTheirUnits) {
  const Nnet old{{{LayerType::kAffine, 2, 3}, {LayerType::kSoftmax, 3, 3}},
                 {1, 2, 3, 4, 5, 6, /* biases */ 9, 7, 8},
                 {}};
  const Nnet model = RemapOutputs(old, std::vector<int32_t>{0, 2, -1, 1});
  EXPECT_EQ(model.output_dim(), 4);
  EXPECT_EQ(model.parameters, (std::vector<float>{1, 2, 5, 6, 0, 0, 3, 4, 9, 8, 7, 7}));
}

}  // namespace
}  // namespace hearken
