// Calls every function of the first release's hearken.h. Users' programs do not change, so neither
// should this one.
#include <hearken/hearken.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

namespace {

// A word is in brackets if its times and confidence make sense.
void Show(const char* title, const hearken::Result& result) {
  std::cout << title << ": " << (result.ok() ? result.text() : result.error()) << " =";
  double last_start = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const bool sound = last_start <= result.start(i) && result.start(i) < result.end(i) &&
                       result.confidence(i) > 0 && result.confidence(i) <= 1;
    std::cout << (sound ? " [" : " ?") << result.word(i) << ']';
    last_start = result.start(i);
  }
  std::cout << '\n';
}

template <typename Object>
void ShowRefusal(const char* title, const Object& object) {
  const bool refused = !object.ok() && std::strstr(object.error(), "absent") != nullptr;
  std::cout << title << ": " << (refused ? "refused by name" : object.error()) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: program MODEL_DIR GRAPH_DIR SAMPLES.raw SCORES.txt\n";
    return 2;
  }
  std::vector<std::int16_t> integers;
  std::vector<float> floats;
  std::ifstream audio(argv[3], std::ios::binary);
  for (std::int16_t sample = 0; audio.read(reinterpret_cast<char*>(&sample), sizeof sample);) {
    integers.push_back(sample);
    floats.push_back(static_cast<float>(sample) / 32768);
  }
  const hearken::Recognizer recognizer(argv[1], {"--beam=16", "--num-threads=1"});
  std::cout << "rate: " << recognizer.sample_rate() << '\n';
  Show("integers", recognizer.Transcribe(integers.data(), integers.size(), 16000));
  Show("floats", recognizer.Transcribe(floats.data(), floats.size(), 16000));

  constexpr std::size_t kTokens = 10;
  std::ifstream text(argv[4]);
  const std::vector<float> scores(std::istream_iterator<float>(text), {});
  const hearken::Decoder decoder(argv[2], {"--frame-shift=0.04"});
  Show("scores", decoder.Decode(scores.data(), scores.size() / kTokens, kTokens));

  const hearken::Recognizer absent("absent");
  ShowRefusal("absent model", absent);
  ShowRefusal("absent graph", hearken::Decoder("absent"));
  ShowRefusal("its result", absent.Transcribe(floats.data(), floats.size(), 16000));
}
