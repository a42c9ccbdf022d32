#include "lattice/path-writer.h"

#include "base/log.h"

namespace hearken {

void PathOutputs::Register(Options& options) {
  options.Add("word-symbol-table", &word_symbol_table,
              "A words.txt; with it, each utterance's words are also shown on standard error.");
}

PathWriter::PathWriter(const PathOutputs& outputs)
    : words_(outputs.words), alignments_(outputs.alignments) {
  if (!outputs.word_symbol_table.empty()) symbols_ = SymbolTable::Read(outputs.word_symbol_table);
}

void PathWriter::Write(const std::string& key, const Path& path) {
  words_.Write(key, path.words);
  alignments_.Write(key, path.tokens);
  if (symbols_) {
    std::string line = key + ' ';
    for (const int32_t word : path.words) line += symbols_->Symbol(word) + ' ';
    LogBareLine(line);
  }
  LogVerbose(1, "utterance {}: cost {:.6g} = graph {:.6g} + acoustic {:.6g} over {} frames", key,
             path.graph_cost + path.acoustic_cost, path.graph_cost, path.acoustic_cost,
             path.tokens.size());
  graph_cost_ += path.graph_cost;
  acoustic_cost_ += path.acoustic_cost;
  frames_ += std::ssize(path.tokens);
}

void PathWriter::Close() {
  words_.Close();
  alignments_.Close();
  if (frames_ == 0) return;
  LogInfo("mean cost of a frame {:.6g} = graph {:.6g} + acoustic {:.6g} over {} frames",
          (graph_cost_ + acoustic_cost_) / frames_, graph_cost_ / frames_, acoustic_cost_ / frames_,
          frames_);
}

}  // namespace hearken
