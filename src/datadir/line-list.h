#pragma once
#include <string>
#include <vector>

#include "datadir/selection.h"

namespace hearken {

// The lines of a text file, such as an scp, in the file's order. Names are extended file names.
struct LineList {
  static LineList Read(const std::string& name);

  // Writes the chosen lines in the order given.
  void Write(const Indices& chosen, const std::string& destination) const;

  // Cuts the list into `count` runs. If `utt2spk` names a file, speakers are kept whole.
  std::vector<Indices> Split(int count, const std::string& utt2spk) const;

  std::string name;
  std::vector<std::string> lines;
};

// Prints the lines of `in` whose `field`, counting from 1, starts a line of `ids`; or the others.
void FilterLines(const std::string& ids, const std::string& in, int field, bool exclude);

// Each prints the other form of the speaker map in `name`, in the order of that file.
void PrintSpk2utt(const std::string& name);
void PrintUtt2spk(const std::string& name);

}  // namespace hearken
