#include "report/figures.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "audio/wav.h"
#include "base/checksum.h"

namespace hearken {
namespace {

// The least of 1, 2, 5, 10, 20 and so on, and likewise below 1, that is at least `value`.
double RoundUp(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= value * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

std::string BigEndian(size_t value) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string PngChunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  return BigEndian(data.size()) + body + BigEndian(Crc32(body));
}

// Time runs to the right and frequency up, from night blue through rose to pale yellow.
std::string SpectrumPng(const Matrix& spectrum) {
  constexpr int kSteps = 8;  // Of colour, from one anchor to the next.
  constexpr std::array<std::array<int, 3>, 5> kAnchors{
      {{12, 12, 36}, {68, 32, 112}, {176, 56, 116}, {246, 140, 88}, {255, 244, 196}}};
  constexpr int kLevels = kSteps * (kAnchors.size() - 1);
  std::string palette;
  for (int level = 0; level < kLevels; ++level) {
    const auto& from = kAnchors[level / kSteps];
    const auto& to = kAnchors[level / kSteps + 1];
    for (int i = 0; i < 3; ++i) {
      palette += static_cast<char>(from[i] + (to[i] - from[i]) * (level % kSteps) / kSteps);
    }
  }
  constexpr float kWidestRange = 16;  // About 70 dB.
  const auto [least, most] = std::ranges::minmax(spectrum.values());
  const float range = std::clamp(most - least, 1.0F, kWidestRange);
  std::string pixels;
  for (int bin = spectrum.cols() - 1; bin >= 0; --bin) {
    pixels += '\0';  // No filter.
    for (int frame = 0; frame < spectrum.rows(); ++frame) {
      const float loudness = std::max(0.0F, 1 + (spectrum(frame, bin) - most) / range);
      pixels += static_cast<char>(std::lround(loudness * (kLevels - 1)));
    }
  }
  uLongf size = compressBound(pixels.size());
  std::string packed(size, '\0');
  const int status = compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                              reinterpret_cast<const Bytef*>(pixels.data()), pixels.size());
  HEARKEN_CHECK(status == Z_OK);
  packed.resize(size);
  const std::string eight_bit_palette{8, 3, 0, 0, 0};
  return "\x89PNG\r\n\x1A\n" +
         PngChunk("IHDR",
                  BigEndian(spectrum.rows()) + BigEndian(spectrum.cols()) + eight_bit_palette) +
         PngChunk("PLTE", palette) + PngChunk("IDAT", packed) + PngChunk("IEND", "");
}

std::string Base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i)
      bits |= static_cast<uint8_t>(group[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

// A stretch of frames in which a unit is likely enough to draw.
struct Peak {
  int32_t unit;
  int begin;
  int end;
  int top;
};

// In order of their tops.
std::vector<Peak> FindPeaks(const Matrix& log_posteriors) {
  const float faintest = std::log(0.03F);
  std::vector<Peak> peaks;
  for (int32_t unit = 1; unit < log_posteriors.cols(); ++unit) {
    for (int frame = 0; frame < log_posteriors.rows(); ++frame) {
      const float value = log_posteriors(frame, unit);
      if (value < faintest) continue;
      if (peaks.empty() || peaks.back().unit != unit || peaks.back().end != frame) {
        peaks.push_back({unit, frame, frame, frame});
      }
      ++peaks.back().end;
      if (value > log_posteriors(peaks.back().top, unit)) peaks.back().top = frame;
    }
  }
  std::ranges::stable_sort(peaks, {}, &Peak::top);
  return peaks;
}

}  // namespace

Markup DrawCurves(std::string_view name, std::span<const CurvePoint> points, int marked_epoch) {
  constexpr double kLeft = 38;
  constexpr double kRight = 408;
  constexpr double kTop = 10;
  constexpr double kBottom = 170;
  // Zero has no logarithm, so it lies on the lowest line.
  double least = INFINITY;
  double most = 1e-3;
  for (const CurvePoint& point : points) {
    for (const double value : {point.train, point.valid}) {
      if (value > 0) least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  const double low = 1 / RoundUp(1 / std::clamp(least, most / 1e6, most / 1.5));
  const double high = RoundUp(most);
  const int last = std::max(points.back().epoch, 2);
  const auto x = [&](int64_t epoch) { return kLeft + (kRight - kLeft) * (epoch - 1) / (last - 1); };
  const auto y = [&](double value) {
    return kBottom - (kBottom - kTop) * std::log(std::max(value, low) / low) / std::log(high / low);
  };

  Markup svg;
  svg.Add(R"(<svg class="curves" viewBox="0 0 420 192" role="img" aria-label="{} by epoch">)",
          name);
  for (double tick = low; tick < high * 1.01; tick = RoundUp(tick * 1.5)) {
    const bool is_power = std::abs(std::remainder(std::log10(tick), 1)) < 0.01;
    if (!is_power && high / low > 200) continue;
    svg.Add(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}">{5:g}</text>)",
            kLeft, y(tick), kRight, kLeft - 6, y(tick) + 4, tick);
  }
  const auto step = static_cast<int64_t>(RoundUp(std::max(last / 8.0, 1.0)));
  for (int64_t epoch = step; epoch <= last; epoch += step) {
    svg.Add(R"(<text class="mid" x="{:.1f}" y="{}">{}</text>)", x(epoch), kBottom + 17, epoch);
  }
  for (const auto& [style, value] :
       {std::pair("train", &CurvePoint::train), std::pair("valid", &CurvePoint::valid)}) {
    // It starts twice, so that a single epoch is a dot.
    svg.Add(R"(<polyline class="{}" points="{:.1f},{:.1f})", style, x(points[0].epoch),
            y(points[0].*value));
    for (const CurvePoint& point : points)
      svg.Add(" {:.1f},{:.1f}", x(point.epoch), y(point.*value));
    svg.Add(R"("/>)");
  }
  for (const CurvePoint& point : points) {
    if (point.epoch != marked_epoch) continue;
    svg.Add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"/>)", x(point.epoch), y(point.valid));
  }
  return svg.Add("</svg>");
}

Markup DrawSound(const Sound& sound, const TokenList& tokens) {
  constexpr double kPixelsPerSecond = 260;  // At least; the figure stretches to fill the page.
  constexpr int kSpectrumHeight = 96;
  constexpr int kTop = kSpectrumHeight + 32;  // Of the posteriors.
  constexpr int kHeight = 64;
  constexpr int kColours = 5;
  const Matrix& scores = sound.log_posteriors;
  const double frames = sound.seconds / sound.frame_shift;
  const double width = sound.seconds * kPixelsPerSecond;
  const auto percent = [&](int frame, int32_t unit) {
    return std::lround(100 * std::exp(scores(frame, unit)));
  };

  Markup shapes;
  shapes.Add(R"(<polyline class="blank" points=")");
  for (int frame = 0; frame < scores.rows(); ++frame) {
    shapes.Add("{},{} ", frame, 100 - percent(frame, 0));
  }
  shapes.Add(R"("/>)");
  Markup labels;
  std::vector<std::pair<double, double>> taken;  // Each label's right end and baseline.
  for (const Peak& peak : FindPeaks(scores)) {
    shapes.Add(R"(<polygon class="k{}" points="{},100)", peak.unit % kColours, peak.begin - 1);
    for (int frame = peak.begin; frame < peak.end; ++frame) {
      shapes.Add(" {},{}", frame, 100 - percent(frame, peak.unit));
    }
    shapes.Add(R"( {},100"/>)", peak.end);

    const auto height = static_cast<double>(percent(peak.top, peak.unit));
    if (height < 20) continue;
    const std::string name = peak.unit == tokens.separator() ? "|" : tokens.UnitName(peak.unit);
    const double place = (peak.top + 0.5) / frames;
    const double half =
        4.0 * std::ranges::count_if(name, [](char c) { return (c & 0xC0) != 0x80; });
    double baseline = kTop - 4 + kHeight * (1 - height / 100);
    const auto collides = [&](const auto& other) {
      return other.first > place * width - half && std::abs(other.second - baseline) < 11;
    };
    if (std::ranges::any_of(taken, collides)) baseline -= 12;
    taken.emplace_back(place * width + half, baseline);
    labels.Add(R"(<text class="unit k{}" x="{:.2f}%" y="{:.0f}">{}</text>)", peak.unit % kColours,
               100 * place, baseline, name);
  }
  for (int tick = 1; tick / 2.0 < sound.seconds - 0.1; ++tick) {
    labels.Add(R"(<text class="mid" x="{:.2f}%" y="{}">{:g} s</text>)", 50 * tick / sound.seconds,
               kTop + kHeight + 15, tick / 2.0);
  }
  return Markup().Add(
      R"(<div class="sound" tabindex="0"><svg width="100%" height="{}" style="min-width:{:.0f}px" )"
      R"(role="img" aria-label="Spectrogram and posteriors"><image width="100%" height="{}" )"
      R"(preserveAspectRatio="none" href="data:image/png;base64,{}"/>)"
      R"(<svg y="{}" height="{}" viewBox="-0.5 0 {:.2f} 100" preserveAspectRatio="none">{}</svg>)"
      "{}</svg></div>",
      kTop + kHeight + 20, width, kSpectrumHeight, Base64(SpectrumPng(sound.log_spectrum)), kTop,
      kHeight, frames, shapes, labels);
}

Markup DrawPlayer(std::vector<float> samples, int rate) {
  constexpr float kPeak = 20000;
  float peak = 1e-9F;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  for (float& sample : samples) sample *= kPeak / peak;
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  WriteWav(output, {rate, 1, std::move(samples)});
  output.Close();
  return Markup().Add(
      R"(<audio controls preload="metadata" src="data:audio/wav;base64,{}"></audio>)",
      Base64(bytes));
}

}  // namespace hearken
