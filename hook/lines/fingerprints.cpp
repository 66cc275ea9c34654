#include "hook/lines/fingerprints.h"

#include "config/text.h"

namespace tacet {

Fingerprinter::Fingerprinter(const LinkKey& key) {
  keyed_.add(hmacSha256(key.secret(), {"tacet.v1.line"}).text());
}

Fingerprint Fingerprinter::ofLine(std::string_view line) {
  if (squeezed_.size() < line.size()) squeezed_.resize(line.size());
  char* const kept = squeezed_.data();
  std::size_t size = 0;
  for (const char c : withoutBom(line)) {
    kept[size] = c;
    size += static_cast<std::size_t>(c != ' ' && (c < '\t' || c > '\r'));
  }
  if (size == 0) return kBlankLine;
  const Hash hash = Sha256(keyed_).add({kept, size}).finish();
  const int value = hash.bytes[0] * 256 + hash.bytes[1];
  return static_cast<Fingerprint>(value > kEdgeOfFile ? value : value + 2);
}

Fingerprints Fingerprinter::ofText(std::string_view text) {
  Fingerprints lines;
  while (!text.empty()) lines.push_back(ofLine(takeUntil(text, '\n')));
  return lines;
}

}  // namespace tacet
