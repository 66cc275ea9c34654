#pragma once

// What a narrowed report may tell its reader, who may be the one person or tenant that it is about. What is
// outside the scope, or cannot be placed, is counted and never named.

#include "ops/query/index/index.h"
#include "ops/query/ledger_history.h"
#include "store/machine.h"
#include "store/proof/verdict.h"

namespace tacet {

class ReportScope {
 public:
  ReportScope(Index& index, Filter filter);

  /// Newest first, with their people as `nameFor` gives them.
  const std::vector<ListedSession>& sessions() const { return sessions_; }
  /// A stand-in for one who is not the person asked about, though they resumed that person's session.
  Identifier nameFor(const Identifier& actor) const;
  /// Those that ran one of the sessions, or that are wholly the scope's and bear on its period.
  std::vector<Machine> machines() const;

  struct Acts {
    LedgerHistory history;
    Count unplacedErasures = 0;  ///< Left out of it, though they may have been of sessions in the scope.
  };
  Acts acts() const;

  /// Without the problems that are not known to be in the scope.
  Verdict narrowed(Verdict verdict) const;

 private:
  enum class Fit : std::uint8_t { Outside, Unknown, Inside };
  using Source = std::optional<Provenance>;  ///< Nothing for the store itself.

  /// Of all that a source recorded, whenever.
  Fit fitOf(const Source& from) const;
  Fit fitOfSession(const Identifier& session, const Source& from) const;
  bool involves(const Provenance& machine) const;
  /// `holds` are those found inside so far.
  Fit fitOf(const HistoryEntry& entry, const std::set<Identifier>& holds) const;
  bool concerns(const HoldPlaced& hold, const Source& from) const;
  bool concerns(const ServerOperated& act) const;
  Source sourceOf(const Identifier& machine) const;

  Layout layout_;
  Filter filter_;
  std::vector<ListedSession> sessions_;
  std::vector<Machine> machines_;
  std::map<Identifier, Provenance> erasedFrom_;  ///< By log, for what a server's operator erased.
  /// By session and machine, for every log that is here: whether the filter lets it through.
  std::map<std::pair<Identifier, std::optional<Identifier>>, bool> chosen_;
  std::set<Identifier> sessionIds_;
  std::set<std::pair<Identifier, Identifier>> active_;  ///< The sessions' tenants and machines.
  std::set<Identifier> people_;
  std::set<Identifier> tenants_;
};

}  // namespace tacet
