#include "lm/arpa.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>
#include <vector>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "lm/arpa-reader.h"

namespace hearken {
namespace {

int32_t FindContext(const NgramModel& model, std::span<const std::string_view> words) {
  int32_t context = NgramModel::kRoot;
  for (const std::string_view word : words) {
    context = model.Find(context, model.words().Find(word).value_or(NgramModel::kMissing));
    if (context == NgramModel::kMissing) break;
  }
  return context;
}

void WriteLogarithm(float value, Output& output) {
  char text[32];
  output.Write(text, std::to_chars(text, text + sizeof text, value).ptr - text);
}

void WriteWords(const NgramModel& model, int32_t ngram, Output& output) {
  if (model[ngram].order > 1) {
    WriteWords(model, model[ngram].context, output);
    output.Put(' ');
  }
  output.Write(model.words().Symbol(model[ngram].word));
}

}  // namespace

NgramModel ReadArpa(LineReader& reader, const ArpaOptions& options) {
  NgramModel model(options.start_symbol, options.end_symbol);
  for (ArpaReader ngrams(reader, options); ngrams.Next();) {
    const std::span<const std::string_view> words = ngrams.words();
    const int32_t context = FindContext(model, words.first(words.size() - 1));
    if (context == NgramModel::kMissing) {
      ngrams.SkipForContext();
      continue;
    }
    const int32_t next = model.size();
    if (model.Add(context, model.AddWord(words.back())) != next) {
      throw Error("{}: the n-gram in '{}' is listed twice; remove one", reader.Where(),
                  Printable(reader.line()));
    }
    model[next].log_probability = ngrams.log_probability();
    model[next].log_backoff = ngrams.log_backoff();
  }
  return model;
}

void WriteArpa(const NgramModel& model, Output& output) {
  std::vector<std::vector<int32_t>> by_order(model.order() + 1);
  for (int32_t ngram = 0; ngram < model.size(); ++ngram) {
    by_order[model[ngram].order].push_back(ngram);
  }
  std::vector<int32_t> word_rank(model.words().size());
  for (int32_t rank = 0; const int32_t word : IdsInByteOrder(model.words())) {
    word_rank[word] = rank++;
  }

  output.Write("\\data\\\n");
  for (int order = 1; order <= model.order(); ++order) {
    output.Write(fmt::format("ngram {}={}\n", order, by_order[order].size()));
  }
  std::vector<int32_t> ngram_rank(model.size());
  for (int order = 1; order <= model.order(); ++order) {
    std::ranges::sort(by_order[order], {}, [&](int32_t ngram) {
      return std::pair(ngram_rank[model[ngram].context], word_rank[model[ngram].word]);
    });
    output.Write(fmt::format("\n\\{}-grams:\n", order));
    for (int32_t rank = 0; const int32_t ngram : by_order[order]) {
      ngram_rank[ngram] = rank++;
      WriteLogarithm(model[ngram].log_probability, output);
      output.Put('\t');
      WriteWords(model, ngram, output);
      if (model[ngram].log_backoff != 0) {
        output.Put('\t');
        WriteLogarithm(model[ngram].log_backoff, output);
      }
      output.Put('\n');
    }
  }
  output.Write("\n\\end\\\n");
}

NgramModel ReadArpaFile(const std::string& name) {
  LineReader reader(name);
  return ReadArpa(reader);
}

void WriteArpaFile(const NgramModel& model, const std::string& name) {
  Output output(name);
  WriteArpa(model, output);
  output.Close();
  LogInfo("wrote {} n-grams up to order {}, over {}", model.size() - 1, model.order(),
          Counted(model.words().size() - 2, "word"));
}

}  // namespace hearken
