#pragma once

// Checks a bundle or a disclosure offline, in bounded memory.

#include "store/file.h"
#include "store/proof/manifest.h"
#include "store/proof/opening.h"
#include "store/proof/verdict.h"

namespace tacet {

struct BundleVerdict : Verdict {
  std::vector<Ledgered<SessionSealed>> seals;  ///< One for each log.
  std::optional<Opening> opening;              ///< Of a disclosure, if it holds.
  std::optional<Manifest> manifest;    ///< If there is one, and it is signed by the key that it names.
  bool manifestAuthenticated = false;  ///< That key is the trusted witness's.
};

/// Whether the file starts as a bundle or a disclosure does.
bool isBundle(const File& file);

/// A BOM, CRLF line ends and blank lines are passed over, since no line of a bundle can hold one.
/// A server's export is a manifest, and then one bundle for each machine.
BundleVerdict verifyBundle(const File& file, const Trust& trust);

}  // namespace tacet
