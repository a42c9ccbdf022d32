#pragma once
#include <cstdint>
#include <string>

#include "io/input.h"

namespace hearken {

// Whether a RIFF WAVE header comes next. Consumes nothing.
bool StartsWav(Input& input);

// Finds the bytes of a WAV's samples. This is not left to a library, because the sizes in the
// header are often false: a program that writes to a pipe cannot know them, and a recorder that
// dies leaves them too small. So the samples go on past the declared size unless a chunk or a tag
// stands there, and another WAV that follows is a further part of the recording.
//
// A WAV that does not start its input is an entry of an archive. It ends where its header says.
class WavSamples {
 public:
  // Reads the header. The input must outlive this object.
  explicit WavSamples(Input& input);

  // The "fmt " chunk of the present part.
  const std::string& format() const { return format_; }

  // Up to `count` bytes; fewer only at the end of the part.
  std::string Read(int64_t count);

  // In a plain file, passes over at most `count` bytes of the part, in whole frames. Returns how
  // many.
  int64_t Skip(int64_t count, int frame_bytes);

  // After the end of a part: whether there is another.
  bool NextPart();

  bool cut_short() const { return cut_short_; }

 private:
  enum class State { kDeclared, kOpenEnded, kEnded };

  void ReadHeader();
  void PassDeclaredEnd();
  void SkipArchivedChunks();
  bool ChunkFollows(int64_t padding);
  void LookAhead(size_t count);
  std::string Take(int64_t count);
  std::string_view Peek(size_t count);
  bool Drop(int64_t count);
  int DropPadding(uint32_t chunk_size);
  int64_t BytesLeftInFile();

  Input& input_;
  const bool in_archive_;
  std::string ahead_;  // Read from the input, but not yet used.
  std::string format_;
  State state_ = State::kDeclared;
  uint32_t declared_ = 0;  // The data chunk's size.
  int64_t left_ = 0;       // Of that; or, when open-ended, the bytes ahead that are surely samples.
  int64_t trailing_ = 0;   // What the RIFF size leaves for after the samples.
  bool end_found_ = false;  // When open-ended: nothing after `left_` is a sample.
  bool cut_short_ = false;
};

}  // namespace hearken
