// Tables, NumPy's files and models.
#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/checksum.h"
#include "feat/spectral/fbank.h"
#include "io/file-name.h"
#include "io/versioned-config.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/quantized-file.h"
#include "table/compressed-matrix.h"
#include "table/encoding.h"
#include "table/npy.h"
#include "table/script-file.h"
#include "table/table.h"
#include "target.h"
#include "train/checkpoint.h"

namespace hearken::fuzz {
namespace {

using namespace std::string_literals;

Matrix Ramp(int rows, int cols) {
  Matrix matrix(rows, cols);
  for (float next = -2; float& value : matrix.values()) value = next += 0.375F;
  return matrix;
}

template <typename T>
void ReadArchive(const std::string& bytes) {
  TableReader<T> reader("ark:" + AsFile(bytes));
  for (const auto& entry : reader) {
    // A word that starts a line may be taken for a byte-order mark or for gzip data.
    if constexpr (!std::is_same_v<T, std::vector<std::string>>) CheckRoundTrip(entry.value);
  }
}

template <typename T>
Parser Archive(const T& value) {
  const std::string binary = "a " + Encode(value);
  const std::string text = "b " + Encode(value, false);
  return {ReadArchive<T>, {binary + text, text, Gzipped(text + binary), AsUtf16(text)}};
}

// The locations are taken apart, but never opened.
void ReadScript(const std::string& bytes) {
  const ScriptFile script(AsFile(bytes));
  for (const ScriptEntry& entry : script.entries()) {
    HEARKEN_CHECK(script.Find(entry.key) == &entry);
    FileName::ForInput(entry.location);
    const std::string_view location = entry.location;
    const size_t open = location.rfind('[');
    if (open == std::string_view::npos || !location.ends_with(']')) continue;
    SelectRange(Ramp(5, 3), location.substr(open + 1, location.size() - open - 2));
  }
}

std::string NpyFile(std::string_view type, std::string_view fortran, std::string_view shape,
                    size_t data_bytes, char version = 1) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, fortran, shape);
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + std::string(data_bytes, '<');
}

Nnet SmallModel(std::vector<LayerSpec> layers) {
  Nnet model{std::move(layers), {}, {}};
  size_t count = 0;
  for (const LayerSpec& layer : model.layers) count += layer.ParameterCount();
  model.parameters.assign(count, 0.5F);
  if (std::ranges::any_of(model.layers, &LayerSpec::has_accumulators)) {
    model.accumulators = model.parameters;
  }
  return model;
}

void ReadModel(const std::string& bytes) {
  const auto model = Decode<Nnet>(bytes);
  size_t count = 0;
  for (const LayerSpec& layer : model.layers) count += layer.ParameterCount();
  HEARKEN_CHECK(count == model.parameters.size());
  CheckRoundTrip(model);
}

// The header is made to fit, or its checksum would stop every mutation.
void ReadQuantizedLayers(const std::string& body) {
  const std::string bytes = Written([&](Output& output) {
    output.Write("\0B<QuantizedNnet> "s);
    WriteInt(output, true, 1);
    WriteInt(output, true, static_cast<int32_t>(body.size()));
    WriteInt(output, true, static_cast<int32_t>(Crc32(body)));
    output.Write(body);
  });
  CheckRoundTrip(Decode<InferenceNnet>(bytes));
}

void ReadCheckpoint(const std::string& bytes) {
  const Checkpoint checkpoint = Checkpoint::Read(AsFile(bytes));
  checkpoint.CheckResumable(checkpoint);
}

std::string CheckpointOf(const Nnet& model) {
  Checkpoint checkpoint;
  checkpoint.settings = "--epochs=2\n--seed=1\n";
  checkpoint.model = model;
  checkpoint.optimizer.velocity = checkpoint.best_parameters = model.parameters;
  checkpoint.best_epoch = 1;
  const std::string& path = AsFile("");
  checkpoint.Write(path);
  return Input::FromPath(path).ReadAll();
}

void ReadFeatureOptions(const std::string& bytes) {
  FbankOptions features;
  Options options;
  features.Register(options);
  ReadVersionedConfig(AsFile(bytes), 1, options);
  const Fbank fbank(features);
}

}  // namespace

Target Tables() {
  Parser matrices = Archive(Ramp(2, 3));
  for (const int method : {2, 3, 5}) {
    matrices.seeds.push_back("c " + Encode(CompressedMatrix(Ramp(9, 2), method)));
  }
  matrices.seeds.push_back("d " + Encode(DoubleMatrix(1, 2)));
  return {matrices,
          {ReadArchive<DoubleMatrix>, matrices.seeds},
          {ReadArchive<CompressedMatrix>, matrices.seeds},
          Archive(std::vector<float>{1.5F, -2}),
          Archive(std::vector<int32_t>{3, 1, 4}),
          Archive(PackedIntegers{{3, 1, 4}}),
          Archive(int32_t{7}),
          Archive(0.25F),
          Archive(std::vector<std::string>{"two", "words"}),
          {ReadScript, {"a x.ark:5[0:3]\nb x.ark:9[:,1:2]\r\nc sox x.flac -t wav - |\nd x.wav"}}};
}

Target Npy() {
  const auto read = [](const std::string& bytes) {
    Input input = Input::FromBytes(bytes, "bytes");
    CheckRoundTrip(ReadNpy(input));
  };
  const std::string plain = NpyFile("<f4", "False", "(2, 3)", 24);
  return {{read,
           {plain, Gzipped(plain), NpyFile(">f8", "True", "(1, 2, 2)", 32),
            NpyFile("<f2", "False", "(3, 1, 2)", 12, 2)}}};
}

Target Models() {
  const Nnet first = SmallModel({{LayerType::kBiLstm, 1, 2},
                                 {.input_dim = 2, .output_dim = 2, .has_accumulators = true},
                                 {LayerType::kSoftmax, 2, 2}});
  const Nnet second = SmallModel({{LayerType::kLstm, 2, 1}, {LayerType::kTanh, 1, 1}});
  const std::string quantized = Fixture("quantized-model-v1/model");
  return {{ReadModel, {Encode(first), Encode(first, false), Encode(second), Encode(second, false)}},
          {[](const std::string& bytes) { Decode<InferenceNnet>(bytes); }, {quantized}},
          {ReadQuantizedLayers, {quantized.substr(quantized.find('<', 33))}},
          {ReadCheckpoint,
           {CheckpointOf(second), Fixture("net-train-v1/checkpoint"),
            Fixture("net-train-v2/checkpoint"), Fixture("net-train-v3/checkpoint")}},
          {ReadFeatureOptions,
           {"--format-version=1 # A remark.\n" + Fixture("model-directory-v1/fbank.conf")}}};
}

}  // namespace hearken::fuzz
