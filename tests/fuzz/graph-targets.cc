// Graphs, and what is made from them: searches and lattices.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "graph/compact/compact-builder.h"
#include "graph/compact/compact-export.h"
#include "graph/fst/fst-graph.h"
#include "graph/fst/fst-header.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"
#include "lattice/bayes-risk.h"
#include "lattice/lattice-io.h"
#include "lattice/select-paths.h"
#include "search/compact-decoder.h"
#include "target.h"

namespace hearken::fuzz {
namespace {

constexpr int kTokens = 12;
constexpr SearchOptions kSearch{
    .acoustic_scale = 1, .beam = 10, .max_active = 8, .min_active = 2, .keep_lattice = true};

const Matrix& Scores() {
  static const Matrix scores = [] {
    Matrix values(6, kTokens);
    Random random(1);
    for (float& value : values.values()) value = static_cast<float>(random.Uniform(-4, 0));
    return values;
  }();
  return scores;
}

std::string VectorFile(const Transducer& fst, const SymbolTable* symbols = nullptr) {
  return Written([&](Output& output) { WriteVectorFst(fst, output, symbols); });
}

// Only OpenFst writes these otherwise.
std::string ConstFile(const Transducer& fst, bool aligned) {
  std::string bytes(kFstMagic);
  for (const std::string_view name : {"const", "standard"}) {
    AppendRaw(static_cast<int32_t>(name.size()), bytes);
    bytes += name;
  }
  AppendRaw(std::array<int32_t, 2>{aligned ? 1 : 2, 0}, bytes);
  AppendRaw(std::array<int64_t, 4>{0, fst.start(), fst.num_states(),
                                   static_cast<int64_t>(fst.num_arcs())},
            bytes);
  if (aligned) bytes.resize(compact::Padded(bytes.size()));
  std::string arcs;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    const auto own = fst.arcs(state);
    AppendRaw(fst.final_cost(state), bytes);
    for (const size_t count : std::array<size_t, 4>{
             arcs.size() / sizeof(Transducer::Arc), own.size(),
             static_cast<size_t>(std::ranges::count(own, 0, &Transducer::Arc::input)), 0}) {
      AppendRaw(static_cast<uint32_t>(count), bytes);
    }
    arcs += compact::BytesOf(own);
  }
  if (aligned) bytes.resize(compact::Padded(bytes.size()));
  return bytes + arcs;
}

void ReadTransducer(const std::string& bytes) {
  const Transducer fst = ReadFst(Input::FromBytes(bytes, "bytes"));
  MustSucceed([&] { HEARKEN_CHECK(ReadFst(Input::FromBytes(VectorFile(fst), "copy")) == fst); });
  Connect(fst);
}

void SearchFst(const std::string& bytes) {
  const FstGraph graph(AsFile(bytes));
  BeamSearch<const FstGraph> search(graph, kSearch);
  search.Begin();
  for (int frame = 0; frame < Scores().rows(); ++frame) search.Step(Scores().Row(frame));
  if (search.End() == SearchEnd::kNoPath) return;
  search.BestPath();
  Determinize(search.StateLattice(), {.beam = 3, .max_mem = 100000});
}

// Mends the checksums, which no mutation would get past.
std::string Resealed(std::string bytes) {
  using namespace compact;
  Trailer trailer{};
  if (bytes.size() < kAlignment + sizeof trailer) return bytes;
  std::memcpy(&trailer, &bytes[bytes.size() - sizeof trailer], sizeof trailer);
  if (std::ranges::max(trailer.counts) > bytes.size()) return bytes;
  const size_t arc_bytes = trailer.counts[kArcs] * sizeof(Arc);
  const size_t state_bytes = trailer.counts[kStates] * sizeof(State);
  const size_t sums_at = kAlignment + arc_bytes + Padded(state_bytes);
  const size_t cells_at = sums_at + Padded(trailer.counts[kBlockSums] * sizeof(uint64_t));
  if (cells_at > bytes.size() - sizeof trailer) return bytes;

  const std::string_view view = bytes;
  std::string sums;
  const auto add_sums = [&](std::string_view section, size_t block_bytes) {
    for (size_t at = 0; at < section.size(); at += block_bytes) {
      AppendRaw(Checksum(section.substr(at, block_bytes)), sums);
    }
  };
  add_sums(view.substr(kAlignment, arc_bytes), kBlockSize * sizeof(Arc));
  add_sums(view.substr(kAlignment + arc_bytes, state_bytes), kBlockSize * sizeof(State));
  sums.copy(&bytes[sums_at], cells_at - sums_at);
  const size_t end = bytes.size() - sizeof trailer.checksum;
  trailer.checksum = Checksum(view.substr(cells_at, end - cells_at));
  std::memcpy(&bytes[end], &trailer.checksum, sizeof trailer.checksum);
  return bytes;
}

void SearchCompact(const std::string& bytes) {
  const CompactGraph graph(AsFile(Resealed(bytes)));
  std::vector<HotPhrase> phrases;
  for (int32_t word = 1; word < graph.word_limit(); ++word) {
    if (graph.FindWord(graph.Word(word)) && graph.HasArcs(word) && phrases.empty()) {
      phrases.push_back({{std::string(graph.Word(word))}, 1});
    }
  }
  const Hotwords hotwords(graph, phrases, {});
  CompactDecoder decoder(graph, {.search = kSearch}, &hotwords);
  if (decoder.Decode(Scores()) == SearchEnd::kNoPath) return;
  decoder.WordLattice(100000);
  const Path path = decoder.BestPath();
  for (const int32_t word : path.words) decoder.Word(word);
  decoder.FindWordFrames(path);
}

void ExportCompact(const std::string& bytes) { ExpandToTlg(CompactGraph(AsFile(Resealed(bytes)))); }

std::string CompactFile(bool separator_required) {
  LineReader words = Lines("ab a b\naba a b a\nb b\nb b |\n");
  LineReader arpa = Lines(
      "\\data\\\nngram 1=5\nngram 2=2\n\\1-grams:\n-9 <s> -1\n-1 </s>\n-1 ab -1\n-2 aba\n-1 b\n"
      "\\2-grams:\n-0.1 <s> ab\n-0.2 ab b\n\\end\\\n");
  CompactGraphOptions options;
  options.separator = "|";
  options.separator_required = separator_required;
  const Lexicon lexicon = ReadLexicon(words, {});
  return Written([&](Output& output) { WriteCompactGraph(lexicon, arpa, options, output); });
}

std::string LatticeFile(const Lattice& lattice, bool binary, LatticeForm form) {
  return Written([&](Output& output) { WriteLattice(output, binary, form, lattice); });
}

void UseLattice(const std::string& bytes) {
  auto lattice = Decode<Lattice>(bytes);
  CheckRoundTrip(lattice);
  MustSucceed([&] {
    for (const LatticeForm form : {LatticeForm::kCompact, LatticeForm::kExpanded}) {
      Decode<Lattice>(LatticeFile(lattice, false, form));
    }
  });
  if (!SortTopologically(lattice)) return;
  const std::optional<Path> best = BestPath(lattice);
  if (!best) return;
  for (const Lattice& path : BestPaths(PruneLattice(lattice, {}, 5), {}, 3)) TimePath(path);
  AssessRisk(lattice, best->words, true);
}

}  // namespace

Target Graphs() {
  using Arcs = std::vector<Transducer::Arc>;
  Transducer fst;
  fst.SetStart(fst.AddState(Arcs{{1, 0, 0, 0}, {2, 1, 0.5F, 1}, {0, 2, 1, 2}}));
  fst.AddState(Arcs{{2, 0, 0, 1}, {0, 0, 0.25F, 2}}, 1);
  fst.AddState(Arcs{{3, 0, 0, 0}}, 0);
  SymbolTable symbols;
  symbols.Add("<eps>");
  const std::vector<std::string> files{VectorFile(fst), VectorFile(fst, &symbols),
                                       ConstFile(fst, false), ConstFile(fst, true)};
  const std::vector<std::string> compact{CompactFile(true), CompactFile(false),
                                         Fixture("model-directory-v1/graph/graph.bin")};
  return {{ReadTransducer, files},
          {SearchFst, files},
          {SearchCompact, compact},
          {ExportCompact, compact}};
}

Target Lattices() {
  const auto lattice = Decode<Lattice>("\n0 1 5 1,2,2_1\n0 1 6 2,1.5,3_3\n1 2 0\n2 0.5,0,1\n\n");
  Parser parser{UseLattice, {}};
  for (const LatticeForm form : {LatticeForm::kCompact, LatticeForm::kExpanded}) {
    for (const bool binary : {false, true})
      parser.seeds.push_back(LatticeFile(lattice, binary, form));
  }
  return {parser};
}

}  // namespace hearken::fuzz
