#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/random.h"
#include "base/strings.h"
#include "lm/arpa.h"
#include "lm/kneser-ney.h"
#include "lm/ngram-mixture.h"
#include "lm/ngram-pruning.h"
#include "lm/ngram-restrict.h"
#include "lm/ngram-scoring.h"
#include "support/test-support.h"

namespace hearken {
namespace {

using Words = std::vector<std::string>;

NgramModel ParseArpa(const std::string& text) {
  LineReader reader(Input::FromBytes(text, "lm.arpa"));
  return ReadArpa(reader);
}

std::string ToArpa(const NgramModel& model) {
  std::string text;
  Output output = Output::ToBytes(text);
  WriteArpa(model, output);
  output.Close();
  return text;
}

// Goes through the ARPA form, so that the writer and the reader are checked too.
NgramModel Estimate(const std::string& text, int order, const Words& list = {}) {
  LineReader reader(Input::FromBytes(text, "text"));
  return ParseArpa(ToArpa(EstimateKneserNey(reader, list, {.order = order})));
}

Words WithoutFirst(const Words& words) { return {words.begin() + 1, words.end()}; }
Words WithoutLast(const Words& words) { return {words.begin(), words.end() - 1}; }

int32_t Find(const NgramModel& model, const Words& words) {
  int32_t ngram = NgramModel::kRoot;
  for (const std::string& word : words) {
    ngram = model.Find(ngram, model.words().Find(word).value_or(-1));
  }
  return ngram;
}

// The probability of the last word after the others, by the back-off rule.
double Probability(const NgramModel& model, const Words& words) {
  if (const int32_t ngram = Find(model, words); ngram != NgramModel::kMissing) {
    return std::pow(10, model[ngram].log_probability);
  }
  const int32_t context = Find(model, WithoutLast(words));
  const double log_backoff = context == NgramModel::kMissing ? 0 : model[context].log_backoff;
  return std::pow(10, log_backoff) * Probability(model, WithoutFirst(words));
}

// Interpolated Kneser-Ney, straight from its definition.
class Definition {
 public:
  Definition(const std::string& text, int order, const Words& list) {
    std::map<Words, int> occurrences;
    std::map<Words, std::set<std::string>> before;
    for (const std::string_view line : Split(Trim(text), '\n')) {
      Words sentence{"<s>"};
      for (const std::string_view word : SplitWords(line)) sentence.emplace_back(word);
      sentence.emplace_back("</s>");
      seen_.insert(sentence.begin() + 1, sentence.end());
      for (int end = 2; end <= std::ssize(sentence); ++end) {
        for (int begin = std::max(0, end - order); begin < end; ++begin) {
          const Words ngram(sentence.begin() + begin, sentence.begin() + end);
          ++occurrences[ngram];
          if (begin > 0) before[ngram].insert(sentence[begin - 1]);
        }
      }
    }
    for (const auto& [ngram, occurred] : occurrences) {
      const bool raw = std::ssize(ngram) == order || ngram[0] == "<s>";
      const int count = raw ? occurred : static_cast<int>(before[ngram].size());
      counts_[WithoutLast(ngram)][ngram.back()] = count;
      ++counts_of_counts_[ngram.size()][count];
    }
    for (const std::string& word : list) {
      if (!seen_.contains(word)) unseen_.insert(word);
    }
  }

  Words Vocabulary() const {
    Words words(seen_.begin(), seen_.end());
    words.insert(words.end(), unseen_.begin(), unseen_.end());
    return words;
  }

  size_t modified_orders() const { return modified_orders_.size(); }

  std::vector<Words> Contexts() const {
    std::vector<Words> contexts;
    contexts.reserve(counts_.size());
    for (const auto& [context, followers] : counts_) contexts.push_back(context);
    return contexts;
  }

  double Probability(const Words& context, const std::string& word) {
    if (context.empty() && unseen_.contains(word)) return 0.1 / unseen_.size();
    double total = 0;
    double discounted = 0;
    double own = 0;
    for (const auto& [follower, count] : counts_.at(context)) {
      const double discount = Discount(context.size() + 1, count);
      total += count;
      discounted += discount;
      if (follower == word) own = count - discount;
    }
    if (context.empty()) {
      return (own + discounted / seen_.size()) / total * (unseen_.empty() ? 1 : 0.9);
    }
    return (own + discounted * Probability(WithoutFirst(context), word)) / total;
  }

 private:
  double Discount(size_t order, int count) {
    std::map<int, double>& n = counts_of_counts_[order];
    if (n[1] == 0 || n[2] == 0) return 0.5;
    const double y = n[1] / (n[1] + 2 * n[2]);
    if (n[3] == 0 || n[4] == 0) return y;
    const double two = 2 - 3 * y * n[3] / n[2];
    const double more = 3 - 4 * y * n[4] / n[3];
    if (two <= 0 || more <= 0) return y;
    modified_orders_.insert(order);
    return count == 1 ? 1 - 2 * y * n[2] / n[1] : (count == 2 ? two : more);
  }

  std::map<Words, std::map<std::string, int>> counts_;
  std::map<size_t, std::map<int, double>> counts_of_counts_;
  std::set<std::string> seen_;
  std::set<std::string> unseen_;
  std::set<size_t> modified_orders_;
};

std::string RandomText(int sentences, int vocabulary, Random& random) {
  std::string text;
  for (int i = 0; i < sentences; ++i) {
    for (int left = 1 + random.Below(6); left > 0; --left) {
      text += fmt::format("w{} ", static_cast<int>(std::pow(random.Uniform(), 3) * vocabulary));
    }
    text += '\n';
  }
  return text;
}

TEST(KneserNey, MatchesTheDefinitionAndEveryContextSumsToOne) {
  Random random(1);
  size_t modified_orders = 0;
  for (const int sentences : {1, 2, 5, 60}) {
    for (int order = 1; order <= 5; ++order) {
      const std::string text = RandomText(sentences, 20, random);
      const Words list = random.Below(2) == 0 ? Words{} : Words{"extra", "w0", "w19"};
      SCOPED_TRACE(fmt::format("order {} of\n{}", order, text));
      const NgramModel model = Estimate(text, order, list);
      Definition definition(text, order, list);
      ASSERT_EQ(model.words().size(), definition.Vocabulary().size() + 1);
      for (const Words& context : definition.Contexts()) {
        double sum = 0;
        for (const std::string& word : definition.Vocabulary()) {
          Words ngram = context;
          ngram.push_back(word);
          const double probability = Probability(model, ngram);
          ASSERT_NEAR(probability / definition.Probability(context, word), 1, 1e-5) << word;
          sum += probability;
        }
        ASSERT_NEAR(sum, 1, 1e-5);
      }
      modified_orders += definition.modified_orders();
    }
  }
  EXPECT_GT(modified_orders, 2);
}

TEST(KneserNey, ListedWordsThatTheTextLacksShareTheirWeight) {
  const NgramModel model = Estimate("a b\n", 2, {"a", "c", "d"});
  EXPECT_NEAR(Probability(model, {"c"}), 0.05, 1e-6);
  EXPECT_NEAR(Probability(model, {"d"}), 0.05, 1e-6);
  EXPECT_NEAR(Probability(model, {"a"}), 0.3, 1e-6);
}

TEST(KneserNey, SentenceMarksAtTheEndsOfALineAreOptional) {
  EXPECT_EQ(ToArpa(Estimate("<s> a b </s>\nb </s>\n", 3)), ToArpa(Estimate("a b\nb\n", 3)));
  EXPECT_TRUE(FailsWith([] { Estimate("a\na </s> b\n", 3); }, {"text:2", "</s>"}));
  EXPECT_TRUE(FailsWith([] { Estimate("<s> </s>\n", 3); }, {"text", "no words"}));
}

constexpr std::string_view kArpa =
    "\\data\\\nngram 1=3\nngram 2=2\n\n"
    "\\1-grams:\n-0.5\t</s>\n-99\t<s>\t-0.25\n-0.75\ta\t-1\n\n"
    "\\2-grams:\n-0.125\t<s> a\n-0.375\ta </s>\n\n\\end\\\n";

std::string Edited(std::string_view from, std::string_view to) {
  std::string text(kArpa);
  return text.replace(text.find(from), from.size(), to);
}

TEST(Arpa, FormsOfTheSameModelReadAlike) {
  const std::pair<std::string_view, std::string_view> edits[] = {
      {"", ""},
      {"", "Prose about \\data\\ and ngram 1=9.\n"},
      {"ngram 1=3", "ngram  1 =   3 "},
      {"ngram 2=2", "ngram 2=999999999999"},
      {"ngram 2=2", "ngram 2=2\nngram 3=0"},
      {"-0.75\ta\t-1\n", "-7.5E-1  a -1e0\r\n"},
      {"-0.5\t</s>", "-6\t\v\t0\n-0.5\t</s>\t0"},
      {"\\2-grams:\n", "\\2-grams:\n-1 <s> <s>\n-1 </s> a\n-1 absent a\n"},
      {"<s> a\n", "<s> a -0.5\n"},
      {"\n\n\\end\\\n", "\n\\end\\"},
  };
  for (const auto& [from, to] : edits) EXPECT_EQ(ToArpa(ParseArpa(Edited(from, to))), kArpa) << to;
}

TEST(Arpa, ErrorsNameThePlace) {
  const std::array<std::string_view, 3> edits[] = {
      {"\\data\\", "data", "not an ARPA"},
      {"\\end\\", "", "cut short"},
      {"ngram 2=2", "ngram 3=2", "lm.arpa:3"},
      {"-0.75", "-0,75", "lm.arpa:8"},
      {"-0.75", "nan", "lm.arpa:8"},
      {"a\t-1", "a\tinf", "lm.arpa:8"},
      {"-0.125\t<s> a", "-0.125\ta", "lm.arpa:11"},
      {"a </s>", "<s> a", "listed twice"},
      {"\\2-grams:", "\\3-grams:", "lm.arpa:10"},
      {"-99\t<s>", "-99\tb", "<s>"},
  };
  for (const auto& edit : edits) {
    EXPECT_TRUE(FailsWith([&] { ParseArpa(Edited(edit[0], edit[1])); }, {"lm.arpa", edit[2]}));
  }
}

Words Spell(const NgramModel& model, int32_t ngram) {
  if (ngram == NgramModel::kRoot) return {};
  Words words = Spell(model, model[ngram].context);
  words.push_back(model.words().Symbol(model[ngram].word));
  return words;
}

// The probability of each word of `vocabulary` after the context.
std::vector<double> After(const NgramModel& model, Words context, const SymbolTable& vocabulary) {
  std::vector<double> probabilities;
  context.emplace_back();
  for (int32_t word = 1; word < vocabulary.size(); ++word) {
    context.back() = vocabulary.Symbol(word);
    probabilities.push_back(Probability(model, context));
  }
  return probabilities;
}

void ExpectNormalized(const NgramModel& model) {
  for (int32_t ngram = 0; ngram < model.size(); ++ngram) {
    const std::vector<double> after = After(model, Spell(model, ngram), model.words());
    ASSERT_NEAR(std::accumulate(after.begin(), after.end(), 0.0), 1, 1e-4);
  }
}

TEST(NgramPruning, LossIsTheDivergenceOfTheModelWithoutThatNgram) {
  Random random(2);
  const NgramModel model = Estimate(RandomText(40, 12, random), 3);
  const std::vector<double> losses = PruningLosses(model);
  for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
    if (model[ngram].order == 1) continue;
    const Words context = Spell(model, model[ngram].context);
    const std::vector<double> own = After(model, context, model.words());
    const std::vector<double> shorter = After(model, WithoutFirst(context), model.words());
    const auto backs_off = [&](size_t i) {
      const int32_t found = model.Find(model[ngram].context, static_cast<int32_t>(i) + 1);
      return found == ngram || found == NgramModel::kMissing;
    };
    double mass = 0;
    double shorter_mass = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      mass += backs_off(i) ? own[i] : 0;
      shorter_mass += backs_off(i) ? shorter[i] : 0;
    }
    double divergence = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      if (backs_off(i))
        divergence += own[i] * std::log(own[i] * shorter_mass / (shorter[i] * mass));
    }
    for (Words start = context; !start.empty(); start.pop_back()) {
      divergence *= Probability(model, start == Words{"<s>"} ? Words{"</s>"} : start);
    }
    ASSERT_NEAR(losses[ngram], std::expm1(divergence), 1e-6 + 1e-3 * divergence);
  }
}

TEST(NgramPruning, KeepsTheSizeAskedForAndStillSumsToOne) {
  Random random(3);
  const NgramModel model = Estimate(RandomText(60, 12, random), 4);
  for (const int64_t size : {model.words().size(), 40, 150}) {
    const NgramModel pruned = ParseArpa(ToArpa(PruneNgrams(model, {.max_ngrams = size})));
    EXPECT_EQ(pruned.size() - 1, size);
    ExpectNormalized(pruned);
  }
  EXPECT_THROW(PruneNgrams(model, {.max_ngrams = 5}), Error);
}

TEST(NgramRestrict, KeepsTheNgramsOfListedWordsAndSumsToOne) {
  Random random(1);
  const NgramModel model = Estimate(RandomText(60, 20, random), 3);
  for (const int step : {1, 3, 100}) {
    std::vector<int32_t> ids(model.words().size(), -1);
    for (int32_t word = 2; word < model.words().size(); word += step) ids[word] = word;
    const NgramModel restricted = RestrictVocabulary(model, model.words(), ids);
    ExpectNormalized(restricted);
    for (int32_t ngram = 0; ngram < restricted.size(); ++ngram) {
      ASSERT_LT(restricted[ngram].log_backoff, 2);
    }
    int32_t expected_size = 1;
    for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
      const Words words = Spell(model, ngram);
      const auto is_kept = [&](const std::string& word) {
        return IsMarker(word) || ids[model.words().Find(word).value_or(0)] >= 0;
      };
      if (!std::ranges::all_of(words, is_kept)) continue;
      ++expected_size;
      if (step > 1) continue;
      ASSERT_NEAR(Probability(restricted, words), Probability(model, words), 1e-5);
    }
    EXPECT_EQ(restricted.size(), expected_size);
  }
}

TEST(NgramRestrict, PrunesWhatBackingOffBeats) {
  // Every unigram is 1/4. After a, b has 0.01 but would get 0.49 / 0.5 / 4 by backing off.
  const std::string arpa =
      "\\data\\\nngram 1=5\nngram 2=3\nngram 3=1\n\\1-grams:\n-99 <s>\n-0.60206 </s>\n"
      "-0.60206 a -0.00877\n-0.60206 b 0.12057\n-0.60206 c\n"
      "\\2-grams:\n-2 a b\n-0.30103 a c\n-2 b a\n\\3-grams:\n-0.1 b a c\n\\end\\\n";
  const NgramModel pruned = PruneLowProbabilities(ParseArpa(arpa));
  EXPECT_EQ(Find(pruned, {"a", "b"}), NgramModel::kMissing);
  EXPECT_NEAR(Probability(pruned, {"a", "b"}), 0.5 / 3, 1e-5);
  EXPECT_NEAR(Probability(pruned, {"a", "c"}), 0.5, 1e-5);
  EXPECT_NEAR(Probability(pruned, {"b", "a"}), 0.01, 1e-5);  // A context.
  ExpectNormalized(pruned);
}

TEST(NgramMixture, MixesEveryNgramOfEitherModelAndSumsToOne) {
  Random random(4);
  const NgramModel first = Estimate(RandomText(30, 8, random), 3, {"first"});
  const NgramModel second = Estimate(RandomText(30, 14, random), 2);
  const NgramModel mixed = ParseArpa(ToArpa(InterpolateNgrams(first, second, 0.3)));
  const auto share = [](const NgramModel& model, const Words& words) {
    return model.words().Find(words.back()) ? Probability(model, words) : 0;
  };
  for (const NgramModel* model : {&first, &second}) {
    for (int32_t ngram = 1; ngram < model->size(); ++ngram) {
      const Words words = Spell(*model, ngram);
      ASSERT_NEAR(Probability(mixed, words), 0.3 * share(first, words) + 0.7 * share(second, words),
                  1e-5);
    }
  }
  ExpectNormalized(mixed);
}

TEST(NgramMixture, FitsTheWeightToTheSharesOfTheText) {
  // Sentence ends are as likely in both, so only the three a's and one b count.
  LineReader text(Input::FromBytes("a a\na b unknown\n", "text"));
  EXPECT_NEAR(FitInterpolationWeight(Estimate("a\n", 1), Estimate("b\n", 1), text), 0.75, 1e-3);
}

}  // namespace
}  // namespace hearken
