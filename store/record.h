#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "store/ledger_records.h"
#include "store/session_records.h"
#include "store/timestamp.h"
#include "store/transcript_records.h"

namespace tacet {

/// An action, member or word from a later version. It chains like any record, and cannot be written.
struct Unrecognised {};

using AnyBody = WithLedgerRecords<Unrecognised, LogOpened, Gap, SessionStarted, SessionEnded,
                                  CapabilitiesListed, PromptRecorded, SkillTyped, ToolRequested, ToolCalled,
                                  TaskNotified, TurnEnded, SubagentStarted, SubagentStopped, EventObserved,
                                  FilesChanged, CommitCreated, UsageRecorded, CostReported, ContextCompacted,
                                  AuditCompleted, RepositoryIdentified, ClientIdentified, LinesAdded>;

/// Copying, moving and destroying are compiled once: inline, they double the compile time of every user.
struct Body : AnyBody {
  using AnyBody::AnyBody;
  Body();
  Body(const Body& other);
  Body(Body&& other) noexcept;
  Body& operator=(const Body& other);
  Body& operator=(Body&& other) noexcept;
  ~Body();
};

/// One line of a log. `(log, seq)` identifies it everywhere.
struct Record {
  Timestamp at;
  Body body;
  Identifier log;
  std::optional<Hash> prev;  ///< The previous line's leaf hash.
  Count seq = 0;
  std::optional<Identifier> session;  ///< Null in the ledger.
  Identifier tenant;
  /// A later version wrote this ledger record, and `body` has only the members that this one knows. It is
  /// read at all because seals, signers, erasures and holds rest on it.
  bool partlyRead = false;

  /// Whether the line says more than `body` does.
  bool fromLaterVersion() const { return partlyRead || as<Unrecognised>() != nullptr; }

  template <class T>
  const T* as() const {
    return std::get_if<T>(&body);
  }

  /// Null unless the record was taken from a transcript or another recorder's store.
  const Recovered* recovered() const;

  /// When it happened, which for a recovered record is before it was written.
  Timestamp occurredAt() const { return recovered() != nullptr ? recovered()->at : at; }
};

/// Lists are split over several records at this length, which bounds a line.
inline constexpr std::size_t kMaxListItems = 64;

/// The RFC 8785 line, without its newline.
std::string encodeRecord(const Record& record);

/// Reads a line as `encodeRecord` writes it, and no other spelling. Nothing if it is damaged.
std::optional<Record> decodeRecord(std::string_view line);

/// Whether the line claims this action, without decoding it.
bool hasAction(std::string_view line, std::string_view action);

/// Empty for `Unrecognised`.
std::string_view actionOf(const Body& body);

}  // namespace tacet
