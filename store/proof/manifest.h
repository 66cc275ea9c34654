#pragma once

// The signed account at the start of an export, which ties its parts together. It is a head and then one
// statement a line, so that it can grow past any line's length. See docs/reference/bundle.md.

#include <optional>
#include <string>
#include <vector>

#include "store/proof/manifest_statements.h"
#include "store/proof/verdict.h"

namespace tacet {

class JsonWriter;

inline constexpr std::string_view kManifestStart = R"({"manifest":"tacet.v1",)";

struct Manifest {
  Identifier id;  ///< Each part's header repeats it.
  Timestamp at;
  VerifierKey signer;
  std::vector<ManifestPart> parts;  ///< In the file's order.
  std::vector<ManifestLack> missing;
  std::optional<ManifestScope> scope;
  std::vector<ManifestPerson> people;
  // These three are in the file's order, and a verifier holds them against the records.
  std::vector<ManifestSession> sessions;
  std::vector<ManifestGap> gaps;
  std::vector<ManifestCommit> commits;
  std::vector<ManifestOmission> leftOut;
  std::vector<ManifestErasure> erasures;
  std::vector<ManifestHold> holds;
  std::vector<ManifestFinding> findings;
  /// Sessions leave whole, so they may have findings outside the period. These are the reviewed ones.
  std::vector<ManifestFinding> outsideReviews;

  /// The members `missing`, `scope`, `checked` and `stated`, into an object that the caller has opened.
  void writeStatements(JsonWriter& out) const;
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
