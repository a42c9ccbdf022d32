#include "feat/spectral/fbank.h"

#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <vector>

#include "base/random.h"
#include "feat/spectral/cepstra.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr double kPi = std::numbers::pi;

// A tone over noise, with an offset.
std::vector<float> Signal(int length) {
  Random random(length);
  std::vector<float> samples(length);
  for (int i = 0; i < length; ++i) {
    samples[i] = std::round(300 + 2000 * std::sin(0.21 * i) + random.Uniform(-1000, 1000));
  }
  return samples;
}

double FlooredLog(double value) { return std::log(std::max(value, 0x1p-23)); }

double Energy(const std::vector<double>& frame) {
  return std::inner_product(frame.begin(), frame.end(), frame.begin(), 0.0);
}

// One frame at a time, in double precision, with the transform done by its definition.
Matrix ReferenceFbank(const FbankOptions& options, const std::vector<float>& samples) {
  const Framing framing(options.frame);
  const std::vector<MelFilter> filters = MakeMelFilters(options.mel, framing, 1);
  const int size = framing.fft_size();
  std::vector<std::complex<double>> roots(size);
  for (int k = 0; k < size; ++k) roots[k] = std::polar(1.0, -2 * kPi * k / size);

  std::vector<float> values;
  const int frames = framing.NumFrames(samples.size());
  for (int index = 0; index < frames; ++index) {
    std::vector<float> raw(framing.length());
    framing.CopyFrame(samples, index, raw.data());
    std::vector<double> frame(raw.begin(), raw.end());
    const double mean = std::accumulate(frame.begin(), frame.end(), 0.0) / frame.size();
    for (double& value : frame) value -= options.frame.remove_dc_offset ? mean : 0;
    double energy = Energy(frame);
    for (int i = framing.length() - 1; i >= 0; --i) {
      frame[i] -= options.frame.preemphasis * frame[std::max(i - 1, 0)];
      frame[i] *= framing.window()[i];
    }
    if (!options.raw_energy) energy = Energy(frame);

    std::vector<double> spectrum(size / 2);
    for (int bin = 0; bin < size / 2; ++bin) {
      double real = 0;
      double imag = 0;
      for (int i = 0; i < framing.length(); ++i) {
        real += frame[i] * roots[bin * i % size].real();
        imag += frame[i] * roots[bin * i % size].imag();
      }
      spectrum[bin] = std::pow(std::hypot(real, imag), options.use_power ? 2 : 1);
    }
    std::vector<float> row;
    for (const MelFilter& filter : filters) {
      const double sum = std::inner_product(filter.weights.begin(), filter.weights.end(),
                                            spectrum.begin() + filter.first_bin, 0.0);
      row.push_back(options.use_log ? FlooredLog(sum) : sum);
    }
    if (options.use_energy) {
      row.insert(options.htk_compat ? row.end() : row.begin(),
                 FlooredLog(std::max<double>(energy, options.energy_floor)));
    }
    values.insert(values.end(), row.begin(), row.end());
  }
  return {frames, options.mel.num_bins + (options.use_energy ? 1 : 0), values};
}

FbankOptions Parse(std::initializer_list<std::string> settings) {
  FbankOptions options;
  options.frame.dither = 0;
  Options parser;
  options.Register(parser);
  for (const std::string& setting : settings) parser.Set(setting);
  return options;
}

void ExpectReferenceValues(std::initializer_list<std::string> settings, int length = 3200) {
  SCOPED_TRACE(testing::PrintToString(std::vector(settings)));
  const FbankOptions options = Parse(settings);
  const std::vector<float> samples = Signal(length);
  const Matrix expected = ReferenceFbank(options, samples);
  ASSERT_GT(expected.rows(), 0);
  ForEachSimdTarget(
      [&] { EXPECT_TRUE(MatricesNear(Fbank(options).Compute(samples, 0), expected, 1e-4)); });
}

TEST(Fbank, MatchesTheDefinitionAcrossOptions) {
  ExpectReferenceValues({});
  ExpectReferenceValues({"--num-mel-bins=80", "--use-energy", "--snip-edges=false"});
  ExpectReferenceValues({"--use-energy", "--raw-energy=false", "--htk-compat"});
  ExpectReferenceValues({"--use-energy", "--energy-floor=9.3e8", "--remove-dc-offset=false"});
  ExpectReferenceValues({"--use-power=false", "--use-log-fbank=false", "--window-type=hamming"});
  ExpectReferenceValues({"--sample-frequency=8000", "--preemphasis-coefficient=0"}, 1700);
}

TEST(Fbank, TransformsFramesOfAnyLength) {
  // At 1 kHz a millisecond is a sample. These cover each radix, primes and odd lengths.
  for (const int length : {32, 36, 50, 64, 74, 75, 97, 120, 400, 551}) {
    ExpectReferenceValues({"--sample-frequency=1000", "--round-to-power-of-two=false",
                           "--num-mel-bins=5", fmt::format("--frame-length={}", length)},
                          length + 30);
  }
}

TEST(Fbank, MirrorsAudioShorterThanAFrame) { ExpectReferenceValues({"--snip-edges=false"}, 90); }

TEST(Fbank, SilenceGivesTheFloor) {
  ForEachSimdTarget([] {
    const Matrix feats = Fbank(Parse({"--use-energy"})).Compute(std::vector<float>(560), 0);
    EXPECT_TRUE(MatricesNear(feats, Matrix(2, 24, std::vector<float>(48, -15.942385F)), 1e-6));
  });
}

TEST(Fbank, DitherDependsOnTheSeedAndNotOnTheInstructionSet) {
  const Fbank fbank(Parse({"--dither=1"}));
  const std::vector<float> silence(4000);
  const Matrix expected = fbank.Compute(silence, 7);
  EXPECT_EQ(fbank.Compute(silence, 7), expected);
  EXPECT_FALSE(MatricesNear(fbank.Compute(silence, 8), expected, 0.1));
  ForEachSimdTarget([&] { EXPECT_TRUE(MatricesNear(fbank.Compute(silence, 7), expected, 1e-4)); });
}

TEST(Fbank, DitherIsWhiteWithTheStatedVariance) {
  const FbankOptions options =
      Parse({"--dither=3", "--window-type=rectangular", "--preemphasis-coefficient=0",
             "--remove-dc-offset=false", "--use-log-fbank=false"});
  const Matrix feats = Fbank(options).Compute(std::vector<float>(800000), 1);
  const std::vector<MelFilter> filters = MakeMelFilters(options.mel, Framing(options.frame), 1);
  for (int col = 0; col < feats.cols(); ++col) {
    double power = 0;
    for (int row = 0; row < feats.rows(); ++row) power += feats(row, col) / feats.rows();
    const double area = std::reduce(filters[col].weights.begin(), filters[col].weights.end());
    EXPECT_NEAR(power / (area * 400 * 3 * 3), 1, 0.04) << "filter " << col;
  }
}

TEST(Fbank, RefusesOptionsThatMakeNoSense) {
  for (const std::string setting :
       {"--num-mel-bins=2", "--num-mel-bins=300", "--frame-length=0", "--frame-length=1e9",
        "--frame-shift=0.01", "--sample-frequency=0", "--window-type=square", "--high-freq=9000",
        "--low-freq=-1", "--dither=-1", "--preemphasis-coefficient=2", "--energy-floor=-1"}) {
    EXPECT_TRUE(
        FailsWith([&] { Fbank{Parse({setting})}; }, {setting.substr(0, setting.find('='))}));
  }
}

CepstrumOptions Undithered(CepstrumOptions::Kind kind) {
  CepstrumOptions options(kind);
  options.fbank.frame.dither = 0;
  return options;
}

void ExpectCepstra(const CepstrumOptions& options, const Matrix& expected) {
  ForEachSimdTarget([&] {
    EXPECT_TRUE(MatricesNear(Cepstra(options).Compute(Signal(3200), 0), expected, 5e-4));
  });
}

TEST(Cepstra, MfccIsTheLifteredCosineTransform) {
  const Matrix fbank = ReferenceFbank(Parse({"--use-energy"}), Signal(3200));
  CepstrumOptions options = Undithered(CepstrumOptions::Kind::kMfcc);
  options.num_ceps = 20;
  Matrix expected(fbank.rows(), 20);
  Matrix htk(fbank.rows(), 20);
  for (int row = 0; row < fbank.rows(); ++row) {
    for (int n = 0; n < 20; ++n) {
      double sum = 0;
      for (int j = 1; j <= 23; ++j) sum += fbank(row, j) * std::cos(kPi * n * (j - 0.5) / 23);
      htk(row, (n + 19) % 20) = sum * std::sqrt(2.0 / 23) * (1 + 11 * std::sin(kPi * n / 22));
      expected(row, n) = n == 0 ? fbank(row, 0) : htk(row, n - 1);
    }
  }
  ExpectCepstra(options, expected);
  options.htk_compat = true;
  options.use_energy = false;
  ExpectCepstra(options, htk);
}

// Solves the normal equations by elimination, and integrates the model's log spectrum.
std::vector<double> AllPoleCepstrum(const std::vector<double>& autocorrelation) {
  const int order = autocorrelation.size() - 1;
  DoubleMatrix system(order, order + 1);
  for (int i = 0; i < order; ++i) {
    for (int j = 0; j < order; ++j) system(i, j) = autocorrelation[std::abs(i - j)];
    system(i, order) = autocorrelation[i + 1];
  }
  for (int pivot = 0; pivot < order; ++pivot) {
    for (int j = order; j >= pivot; --j) system(pivot, j) /= system(pivot, pivot);
    for (int i = 0; i < order; ++i) {
      for (int j = order; j >= pivot && i != pivot; --j)
        system(i, j) -= system(i, pivot) * system(pivot, j);
    }
  }
  double error = autocorrelation[0];
  for (int k = 0; k < order; ++k) error -= system(k, order) * autocorrelation[k + 1];
  constexpr int kPoints = 256;
  std::vector<double> cepstrum(order + 1);
  for (int point = 0; point < kPoints; ++point) {
    const double angle = 2 * kPi * point / kPoints;
    std::complex<double> inverse = 1;
    for (int k = 0; k < order; ++k) inverse -= system(k, order) * std::polar(1.0, angle * (k + 1));
    for (int n = 0; n <= order; ++n) {
      cepstrum[n] += std::log(error / std::norm(inverse)) * std::cos(angle * n) / kPoints;
    }
  }
  return cepstrum;
}

TEST(Cepstra, PlpIsTheCepstrumOfTheAllPoleModel) {
  const FbankOptions mel = Parse({"--use-log-fbank=false"});
  const Matrix powers = ReferenceFbank(mel, Signal(3200));
  const std::vector<MelFilter> filters = MakeMelFilters(mel.mel, Framing(mel.frame), 1);
  std::vector<float> expected;
  for (int row = 0; row < powers.rows(); ++row) {
    std::vector<double> autocorrelation(13);
    for (int point = -23; point <= 24; ++point) {
      const int bin = std::clamp(std::abs(point), 1, 23) - 1;
      const double f2 = std::pow(filters[bin].peak, 2);
      const double weight =
          f2 * f2 * (f2 + 1200 * 1200) / std::pow(f2 + 400 * 400, 2) / (f2 + 3100 * 3100);
      for (int lag = 0; lag <= 12; ++lag) {
        autocorrelation[lag] +=
            std::cbrt(weight * powers(row, bin)) * std::cos(kPi * lag * point / 24) / 48;
      }
    }
    for (const double value : AllPoleCepstrum(autocorrelation)) expected.push_back(10 * value);
  }
  CepstrumOptions options = Undithered(CepstrumOptions::Kind::kPlp);
  options.use_energy = false;
  options.lifter = 0;
  options.scale = 10;
  ExpectCepstra(options, {powers.rows(), 13, expected});
}

TEST(Cepstra, RefusesOptionsThatMakeNoSense) {
  using Kind = CepstrumOptions::Kind;
  for (const auto& [kind, text] : {std::pair{Kind::kMfcc, "--num-ceps=24"},
                                   {Kind::kMfcc, "--num-ceps=0"},
                                   {Kind::kMfcc, "--cepstral-lifter=inf"},
                                   {Kind::kPlp, "--num-ceps=14"},
                                   {Kind::kPlp, "--lpc-order=48"},
                                   {Kind::kPlp, "--compress-factor=0"}}) {
    const std::string setting = text;
    CepstrumOptions options(kind);
    Options parser;
    options.Register(parser);
    parser.Set(setting);
    EXPECT_TRUE(FailsWith([&] { Cepstra{options}; }, {setting.substr(0, setting.find('='))}));
  }
}

TEST(Framing, CountsFrames) {
  const Framing snipped(Parse({}).frame);
  const Framing mirrored(Parse({"--snip-edges=false"}).frame);
  for (const auto& [samples, when_snipped, when_mirrored] : {std::array{0, 0, 0},
                                                             {79, 0, 0},
                                                             {80, 0, 1},
                                                             {399, 0, 2},
                                                             {400, 1, 3},
                                                             {7919, 47, 49},
                                                             {7920, 48, 50}}) {
    EXPECT_EQ(snipped.NumFrames(samples), when_snipped);
    EXPECT_EQ(mirrored.NumFrames(samples), when_mirrored);
  }
}

TEST(Framing, MirrorsBothEnds) {
  const Framing framing(Parse({"--sample-frequency=1000", "--frame-length=8", "--frame-shift=2",
                               "--snip-edges=false"})
                            .frame);
  std::vector<float> frame(8);
  framing.CopyFrame(std::vector<float>{1, 2, 3}, 0, frame.data());
  EXPECT_EQ(frame, (std::vector<float>{3, 2, 1, 1, 2, 3, 3, 2}));
}

TEST(Framing, WindowsHaveTheirTextbookValues) {
  // At the start, a quarter and the middle of the frame.
  for (const auto& [type, start, quarter] : {std::tuple{"povey", 0.0, 0.55478},
                                             {"hanning", 0, 0.5},
                                             {"hamming", 0.08, 0.54},
                                             {"sine", 0, 0.70711},
                                             {"blackman", 0, 0.34},
                                             {"rectangular", 1, 1}}) {
    const Framing framing({.sample_frequency = 1000,
                           .frame_length = 5,
                           .window_type = ParseEnum<WindowType>(type, "window")});
    EXPECT_NEAR(framing.window()[0], start, 1e-5) << type;
    EXPECT_NEAR(framing.window()[1], quarter, 1e-5) << type;
    EXPECT_NEAR(framing.window()[2], 1, 1e-5) << type;
  }
}

TEST(MelBanks, AToneLandsInTheFilterThatTheWarpMovesToIt) {
  const Fbank fbank(Parse({"--num-mel-bins=40"}));
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  for (const float warp : {0.8F, 1.0F, 1.2F}) {
    std::vector<float> tone(400);
    for (int i = 0; i < 400; ++i) tone[i] = 1000 * std::sin(2 * kPi * 2000 * i / 16000);
    const Matrix feats = fbank.Compute(tone, 0, warp);
    const int loudest = std::max_element(feats.data(), feats.data() + 40) - feats.data();
    EXPECT_NEAR(loudest + 1, 41 * (mel(2000 * warp) - mel(20)) / (mel(8000) - mel(20)), 0.55);
  }
}

}  // namespace
}  // namespace hearken
