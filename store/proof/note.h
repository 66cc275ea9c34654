#pragma once

// C2SP's signed note, its cosignatures, and the checkpoint that one carries.

#include <optional>
#include <string>
#include <vector>

#include "store/proof/merkle.h"
#include "store/proof/signing_key.h"
#include "store/timestamp.h"

namespace tacet {

inline constexpr std::size_t kMaxNoteBytes = 64 << 10;

struct NoteSignature {
  std::string name;
  std::string bytes;  ///< The key's id, then the signature.

  /// One line, without its newline.
  static std::optional<NoteSignature> parse(std::string_view line);
  std::string text() const;
};

enum class Signed : std::uint8_t { No, Wrongly, Yes };

struct Note {
  std::string body;  ///< Whole lines.
  std::vector<NoteSignature> signatures;

  /// Takes it as an editor may have saved it: with a BOM, CRLF, or blank lines around it. A note that has
  /// lost its signatures is read too, so that the verdict can say so.
  static std::optional<Note> parse(std::string_view text);
  std::string text() const;

  /// A witness's key makes a cosignature, which carries the time.
  NoteSignature signatureBy(const SigningKey& key, Timestamp at = Timestamp::now()) const;
  /// In the place of any other from the same key.
  void add(const NoteSignature& signature);
  /// Lines from other keys are ignored.
  Signed signedBy(const VerifierKey& key) const;
  /// Nothing unless the witness's cosignature is good.
  std::optional<Timestamp> cosignedAt(const VerifierKey& witness) const;
};

struct Checkpoint {
  std::string origin;
  TreeHead tree;
  Note note;

  static Checkpoint sign(const TreeHead& tree, const SigningKey& key);
  /// Checks no signature.
  static std::optional<Checkpoint> parse(std::string_view text);
};

/// The origin of a ledger's checkpoints, which is also the name of its signing keys.
std::string originOf(const Identifier& ledger);

}  // namespace tacet
