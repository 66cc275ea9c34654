#pragma once

// The two kinds of line that a bundle has besides records. Each has one spelling.
// See docs/reference/bundle.md.

#include <optional>
#include <string>

#include "store/proof/note.h"
#include "store/proof/opening.h"

namespace tacet {

inline constexpr std::string_view kBundleStart = R"({"bundle":"tacet.v1",)";
inline constexpr std::string_view kEntryStart = R"({"index":)";

struct BundleHeader {
  std::string checkpoint;
  Count logs = 0;
  std::optional<Opening> opening;  ///< Makes it a disclosure.
  Count signers = 0;
  std::optional<Identifier> exportId;  ///< Makes it a part, which is not valid without that manifest.

  static std::optional<BundleHeader> parse(std::string_view line);
  std::string text() const;
};

/// A line of the ledger, with the proof that the checkpoint covers it.
struct LedgerEntry {
  Count index = 0;
  MerkleProof proof;
  std::string record;

  static std::optional<LedgerEntry> parse(std::string_view line);
  std::string text() const;
};

}  // namespace tacet
