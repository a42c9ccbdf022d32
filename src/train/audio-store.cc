#include "train/audio-store.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/checksum.h"
#include "base/counted.h"
#include "base/log.h"
#include "base/tally.h"
#include "corpus/corpus-audio.h"
#include "corpus/recording-list.h"
#include "io/file-name.h"
#include "io/files.h"

namespace hearken {
namespace {

constexpr char kSamples = 's';
constexpr char kPath = 'p';
constexpr char kKaldiName = 'k';

// The size of a step, as a float, and then each sample in steps.
std::string Pack(std::span<const float> samples) {
  float peak = 0;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  const float step = peak > 1e-30F ? peak / INT16_MAX : 1;
  std::vector<int16_t> steps(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    const float value = samples[i] / step;
    steps[i] = static_cast<int16_t>(value + std::copysign(0.5F, value));
  }
  return std::string(AsBytes(std::array{step})).append(AsBytes(steps));
}

Samples Unpack(std::string_view bytes) {
  float step = 0;
  std::memcpy(&step, bytes.data(), sizeof step);
  const auto steps = ArrayFromBytes<std::vector<int16_t>>(bytes.substr(sizeof step));
  Samples samples(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) samples[i] = step * steps[i];
  return samples;
}

bool IsPlainFile(const CorpusUtterance& utterance) {
  return !utterance.from_wav_scp ||
         FileName::ForInput(utterance.audio).kind == FileName::Kind::kPath;
}

}  // namespace

void AudioStore::Keep(const std::string& packed, const CorpusUtterance* file) {
  fingerprint_ = DeriveSeed(fingerprint_, Crc32(packed));
  if (file != nullptr && kept_bytes_ >= budget_)
    return rows_.Append((file->from_wav_scp ? kKaldiName : kPath) +
                        std::string(AsBytes(std::array{file->span})) + file->audio);
  kept_bytes_ += packed.size();
  rows_.Append(kSamples + packed);
}

std::vector<std::string> AudioStore::Add(std::span<const CorpusUtterance> utterances,
                                         ThreadPool& pool, const Visitor& visit) {
  // Neighbours go to one reader, as they may be segments of one recording.
  constexpr size_t kInRun = 16;
  const size_t at_once = kInRun * 2 * pool.size();
  std::vector<std::string> failures(utterances.size());
  std::vector<UtteranceReader> readers = MakeReaders(pool.size(), raw_);
  for (size_t first = 0; first < utterances.size(); first += at_once) {
    std::vector<std::string> packed(std::min(at_once, utterances.size() - first));
    pool.ParallelFor(
        static_cast<int>((packed.size() + kInRun - 1) / kInRun), [&](int run, int worker) {
          for (size_t i = run * kInRun; i < std::min((run + 1) * kInRun, packed.size()); ++i) {
            try {
              readers[worker].Open(utterances[first + i], rate_);
              packed[i] = Pack(readers[worker].ReadRest());
              if (visit) visit(first + i, Unpack(packed[i]));
            } catch (const Error& error) {
              failures[first + i] = error.what();
            }
          }
        });
    for (size_t i = 0; i < packed.size(); ++i) {
      const CorpusUtterance& utterance = utterances[first + i];
      if (failures[first + i].empty())
        Keep(packed[i], IsPlainFile(utterance) ? &utterance : nullptr);
    }
  }
  return failures;
}

void AudioStore::AddInPieces(const CorpusUtterance& recording) {
  const size_t piece = SampleCount(10, rate_);
  const auto keep = [&](std::span<const float> samples) {
    if (MeanPower(samples) > 0) Keep(Pack(samples), nullptr);
  };
  UtteranceReader reader(raw_);
  reader.Open(recording, rate_);
  Samples held;
  for (Samples block; !(block = reader.Next()).empty();) {
    held.insert(held.end(), block.begin(), block.end());
    for (; held.size() >= 2 * piece;
         held.erase(held.begin(), held.begin() + static_cast<ptrdiff_t>(piece)))
      keep(std::span(held).first(piece));
  }
  keep(held);
}

void AudioStore::AddNoises(const std::string& folder, const RawAudioOptions& raw) {
  if (!IsDirectory(folder))
    throw Error("{} is not a folder; --noise-dir names a folder of recordings", folder);
  Tally tally("noise");
  for (const ListedRecording& recording : ListRecordings({&folder, 1}, {false, raw})) {
    try {
      if (!recording.failure.empty()) throw Error("{}", recording.failure);
      const int before = size();
      AddInPieces(recording.utterance);
      if (size() == before) throw Error("it is silent");
      tally.Done();
    } catch (const Error& error) {
      tally.Skip(recording.name(), error.what());
    }
  }
  WithContext("--noise-dir", [&] { tally.RequireSome(); });
  LogInfo("using {} of the {} in {} as noise", tally.done(),
          Counted(tally.done() + tally.skipped(), "recording"), folder);
}

Samples AudioStore::Read(int index) const {
  const std::string row = rows_[index];
  if (row[0] == kSamples) return Unpack(std::string_view{row}.substr(1));
  CorpusUtterance file;
  std::memcpy(static_cast<void*>(&file.span), &row[1], sizeof file.span);
  file.audio = row.substr(1 + sizeof file.span);
  file.from_wav_scp = row[0] == kKaldiName;
  UtteranceReader reader(raw_);
  reader.Open(file, rate_);
  return Unpack(Pack(reader.ReadRest()));
}

}  // namespace hearken
