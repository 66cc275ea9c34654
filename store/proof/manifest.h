#pragma once

// The signed list at the start of a server's export, which ties its parts together. It is a head and then one
// statement a line, so that it can grow past any line's length. See docs/reference/bundle.md.

#include <optional>
#include <string>
#include <vector>

#include "store/proof/verdict.h"

namespace tacet {

class JsonWriter;

inline constexpr std::string_view kManifestStart = R"({"manifest":"tacet.v1",)";

struct ManifestPart {
  Hash outline;  ///< Of the part's header and entries, which fix its records.
  Count sessions = 0;
  std::optional<Identifier> machine;
  std::optional<Timestamp>
      cosignedAt;  ///< When the manifest's signer, as a witness, cosigned its checkpoint.
};

/// Evidence that the exporter knew it lacked, for one cause. It names nobody.
struct ManifestLack {
  Identifier cause;
  bool closed = false;  ///< An operator had decided to go on without it.
  Count doubts = 0;
  Count records = 0;  ///< As far as they could be counted.

  void writeMembers(JsonWriter& out) const;
};

struct Manifest {
  Identifier id;  ///< Each part's header repeats it.
  Timestamp at;
  VerifierKey signer;
  std::vector<ManifestPart> parts;  ///< In the file's order.
  std::vector<ManifestLack> missing;

  /// Its lines, without their newlines. `key` is the signer's.
  std::vector<std::string> signedBy(const SigningKey& key) const;
};

/// Takes a manifest a line at a time. It passes over statements and members that it does not know.
class ManifestReader {
 public:
  bool wantsMore() const { return !fault_ && linesLeft_ != 0; }
  void add(std::string_view line);

  /// Nothing only if it is whole, and signed by the key that it names.
  std::optional<Fault> fault() const { return wantsMore() ? Fault::Incomplete : fault_; }
  const Manifest& manifest() const { return manifest_; }

 private:
  bool addHead(std::string_view line);
  bool addStatement(std::string_view line);

  Manifest manifest_;
  Signature signature_;
  Sha256 statements_;
  std::optional<Count> linesLeft_;
  bool named_ = false;
  std::optional<Fault> fault_;
};

}  // namespace tacet
