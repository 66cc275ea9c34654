#pragma once

// Checks a bundle or a disclosure offline, without holding its records in memory.

#include <functional>

#include "store/file.h"
#include "store/proof/manifest.h"
#include "store/proof/opening.h"
#include "store/proof/verdict.h"
#include "store/record.h"

namespace tacet {

struct BundleVerdict : Verdict {
  std::vector<Ledgered<SessionSealed>> seals;  ///< One for each log.
  std::optional<Opening> opening;              ///< Of a disclosure, if it holds.
  std::optional<Manifest> manifest;    ///< If there is one, and it is signed by the key that it names.
  bool manifestAuthenticated = false;  ///< A trusted key vouches for that one.
};

/// Whether the file starts as a bundle or a disclosure does.
bool isBundle(const File& file);

/// A BOM, CRLF line ends and blank lines are passed over, since no line of a bundle can hold one.
/// A server's export is a manifest, and then one bundle for each machine.
BundleVerdict verifyBundle(const File& file, const Trust& trust);

struct BundlePlace {
  std::size_t part = 0;
  std::size_t log = 0;  ///< In the verdict's `seals`.
  Identifier ledger;    ///< The id of the one that sealed it.
};
using BundleVisitor = std::function<void(const BundlePlace&, const Record&, std::string_view line)>;

/// The same, showing each record as it is read. None of them counts unless the verdict is good.
BundleVerdict verifyBundle(const File& file, const Trust& trust, const BundleVisitor& visit);

}  // namespace tacet
