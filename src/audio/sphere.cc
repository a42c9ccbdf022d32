#include "audio/sphere.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "audio/wav-samples.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/strings.h"
#include "io/descriptor.h"
#include "io/files.h"
#include "io/scratch.h"

namespace hearken {
namespace {

bool IsProgram(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && !IsDirectory(path);
}

bool CanRun(const std::string& program) {
  if (program.find('/') != std::string::npos) return IsProgram(program);
  const std::string path = EnvironmentVariable("PATH");
  for (const std::string_view folder : Split(path, ':')) {
    if (IsProgram(fmt::format("{}/{}", folder.empty() ? "." : folder, program))) return true;
  }
  return false;
}

// The audio may have come from a pipe, and sph2pipe needs a file that it can move about in.
class TemporaryCopy {
 public:
  explicit TemporaryCopy(FileRange source) : path_(ScratchDirectory() + "/hearken-XXXXXX") {
    Descriptor file(mkostemp(path_.data(), O_CLOEXEC));
    const bool created = file.is_open();
    std::string block(1 << 16, '\0');
    bool whole = created;
    for (int64_t size = 0; whole && (size = source.Read(block.data(), std::ssize(block))) != 0;) {
      whole = size > 0 && file.WriteAll(block.data(), size);
    }
    if (whole && file.Close()) return;
    const std::string cause = SystemMessage(errno);
    if (created) unlink(path_.c_str());
    throw Error("cannot write {} for sph2pipe: {}; set TMPDIR to another folder", path_, cause);
  }
  TemporaryCopy(const TemporaryCopy&) = delete;
  TemporaryCopy& operator=(const TemporaryCopy&) = delete;
  ~TemporaryCopy() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace

std::string_view SphereField(std::string_view bytes, std::string_view name) {
  if (!bytes.starts_with("NIST_1A")) return {};
  // Each line is "name -type value".
  for (const std::string_view line : Split(bytes.substr(0, 4096), '\n')) {
    if (line.starts_with("end_head")) break;
    const std::vector<std::string_view> words = SplitWords(line);
    if (words.size() == 3 && words[0] == name) return words[2];
  }
  return {};
}

bool IsShortenedSphere(std::string_view bytes) {
  return SphereField(bytes, "sample_coding").find("shorten") != std::string_view::npos;
}

Descriptor DecodeWithSph2pipe(FileRange file) {
  const std::string named = EnvironmentVariable("HEARKEN_SPH2PIPE");
  const std::string program = named.empty() ? "sph2pipe" : named;
  if (!CanRun(program)) {
    throw Error(
        "this SPHERE file is compressed with shorten, which needs sph2pipe, and {}; get it from "
        "the Linguistic Data Consortium or Kaldi's tools folder, then put it on the PATH or set "
        "HEARKEN_SPH2PIPE to its path",
        named.empty() ? "there is none on the PATH"
                      : fmt::format("HEARKEN_SPH2PIPE={} is not a program", named));
  }
  const TemporaryCopy copy(file);
  Input wav(fmt::format("{} -f wav -p {} |", ShellQuote(program), ShellQuote(copy.path())));
  if (!StartsWav(wav)) throw Error("{} wrote no WAV; check that it is sph2pipe", program);
  return Spool(wav);
}

}  // namespace hearken
