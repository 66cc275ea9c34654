#include "store/line_runs.h"

#include "config/text.h"

namespace tacet {
namespace {

// OpenSSL's base64 is in the layer that the hook does not link.
constexpr std::string_view kRunDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr unsigned kBitsInADigit = 6;
constexpr unsigned kBitsInAFingerprint = 16;
constexpr std::size_t kDigitsInShortestRun = 8;

}  // namespace

LineRuns::LineRuns(const std::vector<Fingerprints>& runs) {
  for (const Fingerprints& run : runs) {
    std::uint32_t bits = 0;
    unsigned held = 0;
    for (const Fingerprint line : run) {
      bits = bits << kBitsInAFingerprint | line;
      for (held += kBitsInAFingerprint; held >= kBitsInADigit; held -= kBitsInADigit)
        text_ += kRunDigits[bits >> (held - kBitsInADigit) & 63U];
    }
    if (held > 0) text_ += kRunDigits[bits << (kBitsInADigit - held) & 63U];
    text_ += '.';
  }
}

std::optional<LineRuns> LineRuns::parse(std::string_view text) {
  if (!text.starts_with('.') || !text.ends_with('.')) return std::nullopt;
  for (const std::string_view run : split(text.substr(1), '.')) {
    if (run.size() < kDigitsInShortestRun || run.find_first_not_of(kRunDigits) != std::string_view::npos)
      return std::nullopt;
  }
  LineRuns runs;
  runs.text_ = text;
  return runs;
}

std::vector<Fingerprints> LineRuns::runs() const {
  std::vector<Fingerprints> runs;
  for (const std::string_view digits : split(std::string_view(text_).substr(1), '.')) {
    Fingerprints& run = runs.emplace_back();
    std::uint32_t bits = 0;
    unsigned held = 0;
    for (const char digit : digits) {
      bits = bits << kBitsInADigit | static_cast<std::uint32_t>(kRunDigits.find(digit));
      held += kBitsInADigit;
      if (held < kBitsInAFingerprint) continue;
      held -= kBitsInAFingerprint;
      run.push_back(static_cast<Fingerprint>(bits >> held));
    }
  }
  return runs;
}

}  // namespace tacet
