#pragma once

// From lines of text to their fingerprints, for the hook that records them and the question that looks for
// them.

#include <string>
#include <string_view>

#include "store/digests.h"
#include "store/line_runs.h"

namespace tacet {

class Fingerprinter {
 public:
  explicit Fingerprinter(const LinkKey& key);

  /// White space and a byte order mark make no difference.
  Fingerprint ofLine(std::string_view line);
  Fingerprints ofText(std::string_view text);

 private:
  Sha256
      keyed_;  ///< It has taken in one block of key, so a short line costs one more, where HMAC takes four.
  std::string squeezed_;
};

inline bool isBinary(std::string_view content) {
  return content.find('\0') != std::string_view::npos;
}

}  // namespace tacet
