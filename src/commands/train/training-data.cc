#include "commands/train/training-data.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "audio/resample.h"
#include "base/strings.h"
#include "datadir/data-dir.h"
#include "feat/transform/cmvn.h"
#include "io/files.h"
#include "io/media-type.h"
#include "io/scratch.h"
#include "table/compressed-matrix.h"

namespace hearken {
namespace {

// An archive and its index, by paths that may hold any character.
class IndexedArchive {
 public:
  explicit IndexedArchive(const std::string& stem)
      : path_(stem + ".ark"),
        archive_(Output::ToPath(path_)),
        index_(Output::ToPath(stem + ".scp")) {}

  template <typename T>
  void Write(const std::string& key, const T& value) {
    archive_.Write(key + ' ');
    index_.Write(fmt::format("{} {}:{}\n", key, path_, archive_.offset()));
    Codec<T>::Write(archive_, true, value);
  }

  void Close() {
    archive_.Close();
    index_.Close();
  }

 private:
  std::string path_;
  Output archive_;
  Output index_;
};

// A name that Kaldi's rules could take for a command or an offset is read through cat.
std::string WavScpValue(const CorpusUtterance& utterance) {
  if (utterance.from_wav_scp) return utterance.audio;
  std::string path = std::filesystem::absolute(utterance.audio).lexically_normal();
  std::string escaped;
  bool plain =
      std::isalpha(static_cast<unsigned char>(path.back())) != 0 || HasAudioExtension(path);
  for (std::string_view rest = path; !rest.empty();) {
    const int length = Utf8CharacterLength(rest);
    const bool is_text = length > 1 || (length == 1 && rest[0] >= ' ');
    plain &= is_text;
    escaped += is_text && rest[0] != '\'' && rest[0] != '\\'
                   ? std::string(rest.substr(0, length))
                   : fmt::format("\\x{:02x}", static_cast<unsigned char>(rest[0]));
    rest.remove_prefix(std::max(length, 1));
  }
  return plain ? path : fmt::format("cat $'{}' |", escaped);
}

struct Features {
  CompressedMatrix frames;
  DoubleMatrix stats;
};

DoubleMatrix StatsFromBytes(std::string_view bytes) {
  DoubleMatrix stats(2, static_cast<int>(bytes.size() / sizeof(double) / 2));
  std::ranges::copy(ArrayFromBytes<std::vector<double>>(bytes), stats.values().begin());
  return stats;
}

// Returns each utterance's own statistics, for StatsFromBytes.
ScratchRows WriteArchive(std::span<const CorpusUtterance> utterances,
                         const FbankFrontendOptions& frontend, double speed,
                         const std::string& stem, const std::optional<PcmFormat>& raw,
                         ThreadPool& pool) {
  constexpr size_t kAtOnce = 256;
  const FbankFrontend fbank(frontend);
  std::vector<UtteranceReader> readers = MakeReaders(pool.size(), raw);
  IndexedArchive archive(stem);
  ScratchRows stats;
  for (size_t first = 0; first < utterances.size(); first += kAtOnce) {
    const auto some = utterances.subspan(first, std::min(kAtOnce, utterances.size() - first));
    std::vector<Features> done(some.size());
    pool.ParallelFor(static_cast<int>(some.size()), [&](int i, int worker) {
      WithContext(some[i].where, [&] {
        const Matrix feats = fbank.ComputeFeatures(
            SamplesAt(readers[worker].Read(some[i]), frontend.sample_rate(), speed),
            DeriveSeed(0, some[i].key));
        done[i].frames = CompressedMatrix(feats);
        AccumulateCmvnStats(feats, done[i].stats);
      });
    });
    for (size_t i = 0; i < some.size(); ++i) {
      archive.Write(some[i].key, done[i].frames);
      stats.Append(AsBytes(done[i].stats.values()));
    }
  }
  archive.Close();
  return stats;
}

}  // namespace

std::vector<float> SamplesAt(const Audio& audio, int sample_rate, double speed) {
  if (audio.sample_rate == sample_rate && speed == 1) return audio.samples;
  return Resample(audio.samples, audio.sample_rate * speed, sample_rate);
}

void WriteKaldiData(std::span<const CorpusUtterance> utterances, const std::string& directory) {
  const bool has_segments = std::ranges::any_of(utterances, [](const CorpusUtterance& utterance) {
    return !utterance.span.is_whole() || utterance.span.channel;
  });
  DataDir dir(directory);
  const auto add = [&](const char* name, const auto& value_of) {
    DataFile file;
    file.name = name;
    for (const CorpusUtterance& utterance : utterances) {
      file.Append(utterance.key, value_of(utterance));
    }
    dir.Add(std::move(file));
  };
  add("wav.scp", WavScpValue);
  add("text", [](const CorpusUtterance& u) { return u.text; });
  add("utt2spk", [](const CorpusUtterance& u) { return u.speaker.empty() ? u.key : u.speaker; });
  if (has_segments) {
    add("segments", [](const CorpusUtterance& u) {
      return fmt::format("{} {} {}{}", u.key, u.span.start, u.span.end.value_or(-1),
                         u.span.channel ? fmt::format(" {}", *u.span.channel) : "");
    });
  }
  dir.Write(directory);
}

void WriteFeatures(std::span<const CorpusUtterance> utterances, const AugmentOptions& augment,
                   FbankFrontendOptions& frontend, const std::string& directory,
                   const std::optional<PcmFormat>& raw, ThreadPool& pool) {
  MakeDirectories(directory);
  Output own_speakers = Output::ToPath(directory + "/utt2spk");
  for (const CorpusUtterance& utterance : utterances) {
    own_speakers.Write(fmt::format("{0} {0}\n", utterance.key));
  }
  own_speakers.Close();

  std::map<std::string, double> speeds{{"", 1}};
  for (const std::string& tag : augment.SpeedTags()) {
    if (!tag.empty()) speeds['_' + tag] = ParseNumber<double>(tag.substr(2)).value_or(1);
  }
  for (const auto& [suffix, speed] : speeds) {
    const ScratchRows stats = WriteArchive(utterances, frontend, speed,
                                           fmt::format("{}/feats{}", directory, suffix), raw, pool);
    if (frontend.input.stats.empty()) {
      for (size_t i = 0; i < stats.size(); ++i)
        AddCmvnStats(StatsFromBytes(stats[i]), frontend.input.stats);
    }
    IndexedArchive archive(fmt::format("{}/cmvn{}", directory, suffix));
    const FbankFrontend fbank(frontend);
    for (size_t i = 0; i < utterances.size(); ++i) {
      FrontendState state;
      archive.Write(utterances[i].key, fbank.EstimateSpeaker(StatsFromBytes(stats[i]), state));
    }
    archive.Close();
  }
}

}  // namespace hearken
