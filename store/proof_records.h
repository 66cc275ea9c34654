#pragma once

// What the ledger says about seals and their signer. The rules of store/session_records.h apply.

#include <array>
#include <string>

#include "store/hex.h"
#include "store/session_records.h"

namespace tacet {

/// Bytes that are written as hex.
template <std::size_t Size>
struct HexBytes {
  std::array<std::uint8_t, Size> bytes{};

  static std::optional<HexBytes> parse(std::string_view hex) {
    HexBytes value;
    return fromHex(hex, value.bytes) ? std::optional(value) : std::nullopt;
  }
  std::string text() const { return toHex(bytes); }
  std::string_view view() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
  bool operator==(const HexBytes&) const = default;
};

// Ed25519.
using PublicKey = HexBytes<32>;
using Signature = HexBytes<64>;

/// The log had `length` records, and `head` is the leaf hash of the last.
struct SessionSealed {
  static constexpr std::string_view kAction = "ledger.session.sealed";
  Hash head;
  Count length = 0;
  Identifier logId;
  Identifier sessionId;

  static void members(auto& r, auto& each) {
    each("head", r.head)("length", r.length)("logId", r.logId)("sessionId", r.sessionId);
  }
};

enum class Refusal : std::uint8_t {
  LogShortened,
  LogRewritten,
  LogBroken,
  LogUnlisted,
  CheckpointMissing,
  CheckpointInvalid,
  LedgerRewritten,
  KeyMissing,
};
constexpr auto namesOf(Refusal /*tag*/) {
  return nameList("log_shortened", "log_rewritten", "log_broken", "log_unlisted", "checkpoint_missing",
                  "checkpoint_invalid", "ledger_rewritten", "key_missing");
}

/// A log was not sealed or, without the ids, no checkpoint was signed.
struct SealRefused {
  static constexpr std::string_view kAction = "ledger.seal.refused";
  Refusal cause{};
  std::optional<Identifier> logId;
  std::optional<Identifier> sessionId;

  static void members(auto& r, auto& each) {
    each("cause", r.cause)("logId", r.logId)("sessionId", r.sessionId);
  }
};

/// A signer that no earlier one vouches for: the store's first, or with a `reason` an operator's fresh start.
struct SignerAdopted {
  static constexpr std::string_view kAction = "ledger.signer.adopted";
  Identifier actorId;
  PublicKey key;
  std::optional<Reason> reason;

  static void members(auto& r, auto& each) { each("actorId", r.actorId)("key", r.key)("reason", r.reason); }
};

/// The signer hands over to `key`. Both sign the `rotationStatement`.
struct SignerRotated {
  static constexpr std::string_view kAction = "ledger.signer.rotated";
  Identifier actorId;
  PublicKey key;
  Signature newSignature;
  Signature oldSignature;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("key", r.key)("newSignature", r.newSignature)("oldSignature", r.oldSignature);
  }
};

}  // namespace tacet
