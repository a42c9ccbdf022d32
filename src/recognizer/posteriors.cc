#include "recognizer/posteriors.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/strings.h"
#include "decoder/score-checks.h"
#include "io/files.h"
#include "io/npy.h"
#include "matrix/cpu/row-kernel.h"

namespace hearken {
namespace {

bool IsNpyName(std::string_view name) {
  return name.ends_with(".npy") || name.ends_with(".npy.gz");
}

void RequireWidth(const TokenList& tokens, const Matrix& scores) {
  if (scores.cols() == tokens.size()) return;
  throw Error(
      "it has {} columns but there are {} tokens, the blank included; {}", scores.cols(),
      tokens.size(),
      scores.rows() == tokens.size() ? "save it transposed, with a row for each frame"
      : scores.cols() == tokens.size() + 1
          ? "if the token file lacks the blank, give --blank=last or --blank=first with that file"
          : "use the token file of the model that made it");
}

}  // namespace

void Posteriors::Load() {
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
        if (IsNpyName(file) && !file.starts_with('.'))
          sources_.push_back({fmt::format("{}/{}", name, file), false});
      }
      if (sources_.size() == before)
        throw Error("{} holds no .npy file; name the folder that does", name);
    } else if (name != "-" && !FileExists(name)) {
      throw Error("{}: no such file; name .npy files, a folder of them or an archive", name);
    } else if (name == "-" || name.ends_with(".ark") || name.ends_with(".ark.gz")) {
      sources_.push_back({"ark:" + name, true});
    } else if (name.ends_with(".scp")) {
      sources_.push_back({"scp:" + name, true});
    } else {
      sources_.push_back({name, false});
    }
  }
}

std::optional<Posteriors> PosteriorReader::Next() {
  std::optional<Posteriors> next = NextUnchecked();
  if (next) WithContext(next->where, [&] { keys_.Check(next->key); });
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
    if (!source.is_table) {
      std::filesystem::path path(source.name);
      if (path.extension() == ".gz") path.replace_extension();
      std::string key = path.stem();
      std::ranges::replace_if(key, IsSpace, '_');
      return Posteriors{key, source.name, source.name, {}};
    }
    table_.emplace(source.name);
  }
}

std::string NormalizePosteriors(const TokenList& tokens, Matrix& scores) {
  // Stands for minus infinity, which the vector code does not take.
  constexpr float kImpossible = -1e4F;
  if (scores.rows() == 0) return "it has no frames";
  RequireWidth(tokens, scores);
  if (LooksLikeProbabilities(scores)) {
    for (float& value : scores.values()) value = std::log(value);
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
