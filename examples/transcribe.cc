// Prints the words of raw 16-bit mono audio, with their times and confidences.
//
//   c++ transcribe.cc $(pkg-config --cflags --libs hearken) -o transcribe
//   sox talk.flac -t s16 -r 16000 -c 1 - | ./transcribe MODEL_DIR 16000
#include <hearken/hearken.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s MODEL_DIR SAMPLE_RATE <samples.raw\n", argv[0]);
    return 2;
  }
  std::vector<std::int16_t> samples;
  for (std::int16_t sample = 0; std::fread(&sample, sizeof sample, 1, stdin) == 1;) {
    samples.push_back(sample);
  }
  const int rate = static_cast<int>(std::strtol(argv[2], nullptr, 10));

  // A model that did not load gives its error to every result.
  const hearken::Recognizer recognizer(argv[1]);
  const hearken::Result result = recognizer.Transcribe(samples.data(), samples.size(), rate);
  if (!result.ok()) {
    std::fprintf(stderr, "%s\n", result.error());
    return 1;
  }
  std::printf("%s\n", result.text());
  for (std::size_t i = 0; i < result.size(); ++i) {
    std::printf("%7.2f %7.2f %5.2f %s\n", result.start(i), result.end(i), result.confidence(i),
                result.word(i));
  }
}
