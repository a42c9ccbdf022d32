#pragma once

#include "audio/audio-reader.h"

namespace hearken {

// A reader together with its input.
class AudioFile {
 public:
  AudioFile(Input input, const AudioAccess& access)
      : input_(std::move(input)), reader_(input_, access) {}

  AudioReader& reader() { return reader_; }

  // Throws if the audio came from a command that failed.
  void Close() { input_.Close(); }

 private:
  Input input_;
  AudioReader reader_;
};

}  // namespace hearken
