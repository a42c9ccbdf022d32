#include "recognizer/decoding/posteriors.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/strings.h"
#include "corpus/folder-listing.h"
#include "io/files.h"
#include "lexicon/token-file.h"
#include "matrix/cpu/row-kernel.h"
#include "search/score-checks.h"
#include "table/npy.h"

namespace hearken {
namespace {

bool IsNpyName(std::string_view name) {
  return name.ends_with(".npy") || name.ends_with(".npy.gz");
}

// Hugging Face's tokenizers add <s> and </s>, for which a model may have no outputs.
bool LacksOnlyMarkers(const TokenList& tokens, int columns) {
  bool only_markers = columns > tokens.blank() && columns < tokens.size();
  for (int column = columns; only_markers && column < tokens.size(); ++column) {
    const std::string& name = tokens[column];
    only_markers = name.size() > 2 && (name.starts_with('<') || name.starts_with('[')) &&
                   !name.starts_with("<0x") && name != kSpaceToken;
  }
  return only_markers;
}

// The rows between those at either end that hold one value throughout, as the padding of a batch
// does.
std::pair<int, int> FindUnpadded(const Matrix& scores) {
  const auto is_padding = [&](int frame) {
    const std::span<const float> row = scores.Row(frame);
    return row[0] < INFINITY && std::ranges::adjacent_find(row, std::not_equal_to()) == row.end();
  };
  int begin = 0;
  int end = scores.rows();
  while (end > 0 && is_padding(end - 1)) --end;
  while (begin < end && is_padding(begin)) ++begin;
  return {begin, end};
}

std::string DescribeWrongWidth(const TokenList& tokens, const Matrix& scores) {
  return fmt::format(
      "it has {} columns but there are {} tokens, the blank included; {}", scores.cols(),
      tokens.size(),
      scores.rows() == tokens.size() ? "save it transposed, with a row for each frame"
      : scores.cols() == tokens.size() + 1
          ? "if the token file lacks the blank, give --blank=last or --blank=first with that file"
          : "use the token file of the model that made it");
}

}  // namespace

void Posteriors::Load() {
  if (!failure.empty()) throw Error("{}", failure);
  if (path.empty()) return;
  Input input = Input::FromPath(path);
  scores = WithContext(path, [&] { return ReadNpy(input); });
}

PosteriorReader::PosteriorReader(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (IsTableSpecifier(name)) {
      sources_.push_back({name, true});
    } else if (IsDirectory(name)) {
      const size_t before = sources_.size();
      for (const std::string& file : ListDirectory(name)) {
        const std::string path = std::filesystem::path(name) / file;
        if (!IsNpyName(file) || file.starts_with('.')) continue;
        sources_.push_back(
            {path, false, "", IsRegularFile(path) ? "" : path + " is not a regular file"});
      }
      if (sources_.size() == before)
        throw Error("{} holds no .npy file; name the folder that does", name);
    } else if (name != "-" && !FileExists(name) && (names.size() == 1 || !IsNpyName(name))) {
      throw Error("{}: no such file; name .npy files, a folder of them or an archive", name);
    } else if (name == "-" || name.ends_with(".ark") || name.ends_with(".ark.gz")) {
      sources_.push_back({"ark:" + name, true});
    } else if (name.ends_with(".scp")) {
      sources_.push_back({"scp:" + name, true});
    } else {
      sources_.push_back({name, false});
    }
  }
  std::vector<std::string> paths;
  for (const Source& source : sources_) {
    if (!source.is_table) paths.push_back(source.name);
  }
  const std::vector<std::string> keys = KeysOfFiles(paths);
  auto key = keys.begin();
  for (Source& source : sources_) {
    if (!source.is_table)
      std::ranges::replace_copy_if(*key++, std::back_inserter(source.key), IsSpace, '_');
  }
}

std::optional<Posteriors> PosteriorReader::Next() {
  std::optional<Posteriors> next = NextUnchecked();
  try {
    if (next) WithContext(next->where, [&] { keys_.Check(next->key); });
  } catch (const Error& error) {
    if (!next || next->path.empty()) throw;
    next->failure = error.what();
  }
  return next;
}

std::optional<Posteriors> PosteriorReader::NextUnchecked() {
  while (true) {
    if (auto* entry = table_ ? table_->Next() : nullptr) {
      return Posteriors{entry->key, table_->Where(), "", std::move(entry->value)};
    }
    table_.reset();
    if (next_source_ == sources_.size()) return std::nullopt;
    const Source& source = sources_[next_source_++];
    if (!source.is_table)
      return Posteriors{source.key, source.name, source.name, {}, source.failure};
    table_.emplace(source.name);
  }
}

std::string NormalizePosteriors(const TokenList& tokens, Matrix& scores) {
  // Stands for minus infinity, which the vector code does not take.
  constexpr float kImpossible = -1e4F;
  if (scores.rows() == 0) return "it has no frames";
  if (scores.cols() != tokens.size() && !LacksOnlyMarkers(tokens, scores.cols()))
    return DescribeWrongWidth(tokens, scores);
  const auto [begin, end] = FindUnpadded(scores);
  if (begin < end && LooksLikeProbabilities(scores.View().Rows(begin, end - begin))) {
    for (int frame = begin; frame < end; ++frame) {
      for (float& value : scores.Row(frame)) value = std::log(value);
    }
  }
  if (scores.cols() < tokens.size() || begin > 0 || end < scores.rows()) {
    Matrix whole(std::max(end, 1), tokens.size());
    std::ranges::fill(whole.values(), kImpossible);
    for (int frame = 0; frame < whole.rows(); ++frame) {
      if (frame >= begin && frame < end) {
        std::ranges::copy(scores.Row(frame), whole.Row(frame).begin());
      } else {
        whole(frame, tokens.blank()) = 0;
      }
    }
    scores = std::move(whole);
  }
  const cpu::RowKernel kernel = cpu::GetRowKernel();
  for (int frame = 0; frame < scores.rows(); ++frame) {
    const std::span<float> row = scores.Row(frame);
    int faults = 0;
    for (float& value : row) {
      faults += value < INFINITY ? 0 : 1;
      value = std::max(value, kImpossible);
    }
    if (faults > 0) {
      return fmt::format("frame {} has a NaN or +inf score; check the model and its input", frame);
    }
    std::rotate(row.begin(), row.begin() + tokens.blank(), row.begin() + tokens.blank() + 1);
    kernel.activate(Activation::kLogSoftmax, row.data(), scores.cols(), row.data());
  }
  return "";
}

std::optional<int32_t> FindLikelierBlank(const TokenList& tokens, const Matrix& scores) {
  constexpr int kFewestFrames = 30;
  const cpu::RowKernel kernel = cpu::GetRowKernel();
  std::vector<int> wins(tokens.size());
  for (int frame = 0; frame < scores.rows(); ++frame) {
    ++wins[kernel.argmax(scores.Row(frame).data(), scores.cols())];
  }
  const auto unit = static_cast<int32_t>(std::ranges::max_element(wins) - wins.begin());
  if (scores.rows() < kFewestFrames || wins[0] > 0 || 4 * wins[unit] < scores.rows()) {
    return std::nullopt;
  }
  return unit;
}

}  // namespace hearken
