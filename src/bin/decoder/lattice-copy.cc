#include <unordered_set>

#include "base/strings.h"
#include "base/tally.h"
#include "base/tool.h"
#include "io/line-reader.h"
#include "lattice/lattice-table.h"
#include "table/table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Copy lattices, between text and binary or the compact and non-compact forms.",
                 "lattice-copy ark:lat.1.gz ark,t:-");
    hearken::LatticeFormOption output;
    std::string include;
    std::string exclude;
    bool ignore_missing = false;
    output.Register(cli);
    cli.Add("include", &include, "Copy only the keys that begin the lines of this file.");
    cli.Add("exclude", &exclude, "Copy all but the keys that begin the lines of this file.");
    cli.Add("ignore-missing", &ignore_missing, "Succeed even if no lattice is copied.");
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    if (!include.empty() && !exclude.empty()) {
      throw hearken::UsageError("give --include or --exclude, not both");
    }
    const std::string list = include + exclude;
    std::unordered_set<std::string> listed;
    if (!list.empty()) {
      hearken::LineReader lines(list);
      while (lines.Next()) listed.emplace(hearken::SplitWords(lines.line())[0]);
    }

    hearken::TableReader<hearken::Lattice> reader(in);
    hearken::TableWriter<hearken::FormedLattice> writer(out);
    hearken::Tally tally("lattice");
    for (const auto& [key, lattice] : reader) {
      if (listed.contains(key) == include.empty()) continue;
      writer.Write(key, {lattice, output.form()});
      tally.Done();
    }
    if (tally.done() == 0 && !ignore_missing) {
      if (list.empty()) tally.RequireSome();
      throw hearken::Error("{} leaves no lattice to copy; --ignore-missing allows that", list);
    }
    writer.Close();
    tally.Report();
  });
}
