// Each format gives back what was written, for values drawn from many seeds.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "audio/audio-table.h"
#include "base/random.h"
#include "base/strings.h"
#include "corpus/layouts.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"
#include "lattice/lattice-io.h"
#include "lexicon/lexicon.h"
#include "lm/arpa.h"
#include "model/lstm/nnet-file.h"
#include "support/test-support.h"
#include "table/bytes.h"
#include "table/npy.h"
#include "table/table.h"

namespace hearken {
namespace {

template <typename Property>
void ForManySeeds(Property property) {
  for (int seed = 0; seed < 100 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    property(random);
  }
}

// Of every size, down to the subnormal ones.
float AnyFloat(Random& random) {
  const auto value = std::bit_cast<float>(static_cast<uint32_t>(random.Next()));
  return std::isfinite(value) ? value : 0;
}

// One that the seven digits of a text file keep.
float ShortFloat(Random& random) { return static_cast<float>(random.Below(2001) - 1000) / 8; }

std::string AnyWord(Random& random) {
  const std::vector<std::string_view> parts =
      SplitWords("a Z 7 é 語 ' \" $(x) ` <script> = - | , ; \\ [ : {");
  std::string word;
  for (int left = 2 + random.Below(3); left > 0; --left) word += parts[random.Below(parts.size())];
  return word;
}

Matrix AnyMatrix(Random& random, float (*draw)(Random&)) {
  const int rows = 1 + random.Below(40);
  Matrix matrix(rows, 1 + random.Below(40));
  for (float& value : matrix.values()) value = draw(random);
  return matrix;
}

TEST(RoundTrip, TablesOfMatrices) {
  const TempDir dir;
  ForManySeeds([&](Random& random) {
    const bool binary = random.Below(2) == 0;
    std::map<std::string, Matrix> table;
    for (int left = random.Below(30); left > 0; --left) {
      table[AnyWord(random)] = AnyMatrix(random, binary ? AnyFloat : ShortFloat);
    }
    const std::string ark = dir.Path("table");
    TableWriter<Matrix> writer(fmt::format("ark,scp,{0}:{1},{1}.scp", binary ? 'b' : 't', ark));
    for (const auto& [key, matrix] : table) writer.Write(key, matrix);
    writer.Close();
    for (const std::string& rspecifier : {"ark:" + ark, "scp:" + ark + ".scp"}) {
      std::map<std::string, Matrix> read;
      for (const auto& [key, matrix] : TableReader<Matrix>(rspecifier)) read[key] = matrix;
      EXPECT_TRUE(read == table) << rspecifier;
    }
  });
}

TEST(RoundTrip, IntegersAndWords) {
  ForManySeeds([](Random& random) {
    std::vector<int32_t> integers(random.Below(50));
    for (int32_t& value : integers) value = static_cast<int32_t>(random.Next());
    std::vector<std::string> words(random.Below(50));
    for (std::string& word : words) word = AnyWord(random);
    for (const bool binary : {false, true}) {
      EXPECT_EQ(Load<std::vector<int32_t>>(Store(integers, binary)), integers);
      EXPECT_EQ(Load<std::vector<std::string>>(Store(words, binary)), words);
    }
  });
}

TEST(RoundTrip, NpyInEitherOrder) {
  ForManySeeds([](Random& random) {
    const Matrix matrix = AnyMatrix(random, AnyFloat);
    const bool fortran = random.Below(2) == 0;
    const bool big = random.Below(2) == 0;
    const std::string header =
        fmt::format("{{'descr': '{}f8', 'fortran_order': {}, 'shape': ({}, {}), }}\n",
                    big ? '>' : '<', fortran ? "True" : "False", matrix.rows(), matrix.cols());
    std::string bytes = fmt::format("\x93NUMPY\1{0}{1:c}{0}{2}", '\0', header.size(), header);
    for (int i = 0; i < std::ssize(matrix.values()); ++i) {
      const auto bits = std::bit_cast<uint64_t, double>(
          fortran ? matrix(i % matrix.rows(), i / matrix.rows()) : matrix.values()[i]);
      for (int at = 0; at < 8; ++at) bytes += static_cast<char>(bits >> 8 * (big ? 7 - at : at));
    }
    Input input = FromMemory(bytes);
    EXPECT_TRUE(ReadNpy(input) == matrix);
  });
}

TEST(RoundTrip, Models) {
  ForManySeeds([](Random& random) {
    const bool binary = random.Below(2) == 0;
    Nnet model;
    for (int left = 1 + random.Below(4), dim = 1 + random.Below(5); left > 0; --left) {
      LayerSpec layer{static_cast<LayerType>(random.Below(6)), dim, dim};
      if (layer.is_trainable()) {
        dim = layer.output_dim = 2 + 2 * random.Below(3);
        layer.max_grad = ShortFloat(random);
        layer.parallel = layer.is_lstm() && random.Below(2) == 0;
      }
      for (size_t i = 0; i < layer.ParameterCount(); ++i) {
        model.parameters.push_back(binary ? AnyFloat(random) : ShortFloat(random));
      }
      model.layers.push_back(layer);
    }
    EXPECT_TRUE(Load<Nnet>(Store(model, binary)) == model);
  });
}

TEST(RoundTrip, Transducers) {
  ForManySeeds([](Random& random) {
    Transducer fst;
    const int states = 1 + random.Below(20);
    for (int state = 0; state < states; ++state) {
      std::vector<Transducer::Arc> arcs(random.Below(50) == 0 ? 5000 : random.Below(4));
      for (Transducer::Arc& arc : arcs) {
        arc = {random.Below(9), random.Below(INT32_MAX), AnyFloat(random), random.Below(states)};
      }
      fst.AddState(arcs, random.Below(2) == 0 ? AnyFloat(random) : Transducer::kNever);
    }
    fst.SetStart(random.Below(states));
    const std::string bytes = ToMemory([&](Output& output) { WriteVectorFst(fst, output); });
    EXPECT_TRUE(ReadFst(FromMemory(bytes)) == fst);
  });
}

TEST(RoundTrip, Lattices) {
  const auto contents = [](const Lattice& lattice) {
    std::vector<std::tuple<int, int, int, float, float, std::vector<int32_t>>> items;
    const auto add = [&](int source, int target, int word, const LatticeWeight& weight) {
      const auto tokens = lattice.Tokens(weight);
      items.emplace_back(source, target, word, weight.graph, weight.acoustic,
                         std::vector(tokens.begin(), tokens.end()));
    };
    for (const LatticeArc& arc : lattice.arcs) add(arc.source, arc.target, arc.word, arc.weight);
    for (const LatticeWeight& weight : lattice.finals) add(lattice.start, 0, 0, weight);
    return items;
  };
  ForManySeeds([&](Random& random) {
    Lattice lattice;
    const auto weight = [&] {
      std::vector<int32_t> tokens(random.Below(4));
      for (int32_t& token : tokens) token = 1 + random.Below(99);
      const float graph = AnyFloat(random);
      return lattice.MakeWeight(graph, AnyFloat(random), tokens);
    };
    const int states = 1 + random.Below(10);
    for (int state = 0; state < states; ++state) {
      lattice.finals.push_back(random.Below(2) == 0 ? weight() : kNotFinal);
      for (int left = random.Below(3); left > 0; --left) {
        lattice.arcs.push_back({state, random.Below(states), random.Below(5), weight()});
      }
    }
    lattice.start = random.Below(states);
    for (const bool binary : {false, true}) {
      EXPECT_EQ(contents(Load<Lattice>(Store(lattice, binary))), contents(lattice));
    }
  });
}

TEST(RoundTrip, LanguageModels) {
  const auto contents = [](const NgramModel& model) {
    std::vector<std::string> names(model.size());
    std::map<std::string, std::pair<float, float>> weights;
    for (int32_t i = 1; i < model.size(); ++i) {
      names[i] = names[model[i].context] + ' ' + model.words().Symbol(model[i].word);
      weights[names[i]] = {model[i].log_probability, model[i].log_backoff};
    }
    return weights;
  };
  ForManySeeds([&](Random& random) {
    NgramModel model;
    model.Add(NgramModel::kRoot, NgramModel::kStartWord);
    const int order = 1 + random.Below(4);
    for (int length = 1, first = 0; length <= order; ++length) {
      const int end = length == 1 ? 1 : model.size();
      for (int left = 1 + random.Below(20); left > 0; --left) {
        const int32_t context = first + random.Below(end - first);
        NgramModel::Ngram& ngram = model[model.Add(context, model.AddWord(AnyWord(random)))];
        ngram.log_probability = static_cast<float>(random.Uniform(-9, 0));
        ngram.log_backoff = length < order ? static_cast<float>(random.Uniform(-3, 1)) : 0;
      }
      first = end;
    }
    LineReader lines(FromMemory(ToMemory([&](Output& output) { WriteArpa(model, output); })));
    EXPECT_EQ(contents(ReadArpa(lines)), contents(model));
  });
}

TEST(RoundTrip, Lexicons) {
  ForManySeeds([](Random& random) {
    std::set<std::string> entries;
    for (int left = 1 + random.Below(50); left > 0; --left) {
      std::string entry = AnyWord(random).substr(0, random.Below(2) == 0 ? 0 : 99) + 'w';
      for (int units = 1 + random.Below(3); units > 0; --units) entry += ' ' + AnyWord(random);
      if (entry.starts_with(";;;")) entry[0] = 'a';  // Not CMUdict's comment.
      entries.insert(entry + '\n');
    }
    const std::string text = fmt::format("{}", fmt::join(entries, ""));
    LineReader lines(FromMemory(text));
    EXPECT_EQ(FormatLexicon(ReadLexicon(lines, {}), UnitStyle::kNames), text);
  });
}

TEST(RoundTrip, QuotedCsv) {
  ForManySeeds([](Random& random) {
    const auto quoted = [](std::string_view text) {
      return fmt::format("\"{}\"", fmt::join(Split(text, '"'), "\"\""));
    };
    std::vector<std::pair<std::string, std::string>> rows(1 + random.Below(20));
    std::string table = "text,file\n";
    for (auto& [text, file] : rows) {
      text = AnyWord(random) + " \t\n"[random.Below(3)];
      text += AnyWord(random);
      file = AnyWord(random);
      table += fmt::format("{},{}\r\n", quoted(text), quoted(file));
    }
    const auto find_audio = [&](std::string_view cell) {
      return std::string(
          std::ranges::any_of(rows, [&](const auto& row) { return row.second == cell; }) ? cell
                                                                                         : "");
    };
    const SpeechCorpus corpus =
        ParseTable("table", ReadTypedText(FromMemory(table)), {find_audio, {}});
    std::vector<std::pair<std::string, std::string>> read;
    read.reserve(rows.size());
    for (const CorpusUtterance& u : corpus.utterances) read.emplace_back(u.raw_text, u.audio);
    EXPECT_EQ(read, rows);
  });
}

TEST(RoundTrip, Wav) {
  ForManySeeds([](Random& random) {
    Audio audio{1 + random.Below(200000), 1 + random.Below(8), {}};
    audio.samples.resize(audio.channels * random.Below(500));
    for (float& sample : audio.samples) sample = static_cast<int16_t>(random.Next());
    const auto read = Load<Audio>(Store(audio));
    EXPECT_EQ(std::tie(read.sample_rate, read.channels, read.samples, read.cut_short),
              std::tie(audio.sample_rate, audio.channels, audio.samples, audio.cut_short));
  });
}

}  // namespace
}  // namespace hearken
