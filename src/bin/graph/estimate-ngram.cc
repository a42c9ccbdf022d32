#include "base/tool.h"
#include "lm/arpa.h"
#include "lm/kneser-ney.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Estimate an interpolated Kneser-Ney language model and write it as ARPA.\n"
        "The text has one sentence on each line, with no utterance ids.",
        "estimate-ngram --order=3 --word-list=words.list sentences.txt lm.arpa.gz");
    KneserNeyOptions options;
    options.Register(cli);
    std::string word_list_name;
    cli.Add("word-list", &word_list_name,
            "A file of words to add to the vocabulary, one on each line.");
    const auto [text_name, arpa_name] = cli.Parse("text", "arpa-out");
    options.Check();

    std::vector<std::string> word_list;
    if (!word_list_name.empty()) {
      LineReader reader(word_list_name);
      word_list = ReadWordList(reader);
      if (word_list.empty()) LogWarning("{}: the word list is empty", reader.name());
    }
    LineReader text(text_name);
    WriteArpaFile(EstimateKneserNey(text, word_list, options), arpa_name);
  });
}
