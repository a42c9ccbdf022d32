#pragma once
#include <map>
#include <string>
#include <string_view>

// The files of transcripts and subtitles that the commands write.
namespace hearken {

inline constexpr std::string_view kOverwriteOptionHelp =
    "Replace a transcript or subtitle file that lies beside its recording. Recordings and inputs "
    "are never replaced.";

// The file in `folder` for a recording's result. A slash in the key becomes %2F and a percent sign
// %25 if `escapes`. A name that is too long for the file system is shortened, and ends in a
// checksum.
std::string ResultPath(const std::string& folder, std::string_view key, std::string_view extension,
                       bool escapes);

// Checks outputs before any work is done.
class ResultGuard {
 public:
  explicit ResultGuard(bool overwrite) : overwrite_(overwrite) {}

  // Throws UsageError if the file is a recording or an input. So it does, without --overwrite, if a
  // recording beside the file has its name: people keep their own transcripts there. The same goes
  // for a corpus's table of them.
  void RequireWritable(const std::string& path);

 private:
  // Empty if there is none.
  std::string FindRecordingBeside(const std::string& path);

  bool overwrite_;
  // For each folder, its files by their stems.
  std::map<std::string, std::multimap<std::string, std::string>> folders_;
};

// Removes what an earlier run wrote for an item that has now failed. A failure is only logged.
void RemoveStaleResult(const std::string& path);

}  // namespace hearken
