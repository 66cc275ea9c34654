#pragma once

// What one request's resolvers read through. It opens nothing until it is asked to, charges the budget for
// what it reads, and is the only way to a transcript.

#include <memory>

#include "ops/graphql/engine/data.h"
#include "ops/graphql/engine/limits.h"
#include "ops/query/index/index.h"
#include "ops/query/inventory.h"
#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/policy_findings.h"
#include "ops/query/scope.h"
#include "ops/query/store_access.h"

namespace tacet {
struct Discovery;
}

namespace tacet::graphql {

class SessionContent;

/// A session's fold, with what the fold does not keep.
struct SessionDetail {
  Session session;
  std::map<Identifier, Count> skills;
  std::vector<SubagentStarted> subagents;
};

class RequestContext {
 public:
  RequestContext(const Settings& settings, ContentAccess access) : settings_(settings), access_(access) {}

  Budget& budget() { return budget_; }
  void warn(std::string text);
  /// Beyond `kMaxErrors`, one more says that the rest are left out.
  std::vector<std::string> warnings() const;
  /// From what has been asked so far. Its sentences are among the warnings.
  const MissingEvidence& missing() const { return missing_; }

  /// For one question with that filter, which is charged as if it read every row that it might.
  Index& indexFor(const Filter& filter);
  /// The one that was active last comes first. They live as long as this does.
  const std::vector<ListedSession>& sessions();
  /// Those that started or changed a file there, in the same order.
  const std::vector<const ListedSession*>& sessionsIn(const std::set<Digest>& repositories);
  /// Those of a party, in the same order.
  std::vector<const ListedSession*> sessionsOf(const Filter& party);
  // Null if there is none.
  const ListedSession* sessionOf(const SessionFile& file);
  const ListedSession* sessionNamed(std::string_view name, const Filter& party = {});
  /// A value for `Filter::log`, which lets nothing through if there is no such session.
  std::string logNamed(std::string_view name);
  /// Valid until the next call.
  const SessionDetail& detail(const ListedSession& session);
  std::vector<PolicyFinding> findings(const Filter& party);
  std::vector<InventoryItem> inventory(const Filter& party);

  /// From the arguments `actor`, `team` and `tenant`.
  Filter partyIn(const Data& arguments);
  const People& people();

  LocalNames& names();
  /// By a digest, or a folder on this machine. Throws if it is neither.
  std::set<Digest> repositoriesAt(std::string_view place);
  /// That name, and the others that sessions gave to its root commit.
  const std::set<Digest>& namesOfProject(const Digest& repository);
  /// Its top folder, if that holds the working folder.
  std::optional<std::string> folderOf(const Digest& repository);

  bool hasContentAccess() const {
    return access_ == ContentAccess::Granted && settings_.contentAccess && currentScope() == nullptr;
  }
  // Null, with a warning that says why, without access or without the transcript.
  const Discovery* transcript(const SessionFile& file);
  std::shared_ptr<const SessionContent> content(const SessionFile& file);

 private:
  /// `sessions`, for a question that rests on only some of them.
  const std::vector<ListedSession>& listed();
  void noteMissing(const Filter& filter);
  const std::vector<LinkKey>& linkKeys();

  const Settings& settings_;
  ContentAccess access_;
  Budget budget_;
  std::set<std::string> warnings_;
  bool warningsLeftOut_ = false;
  std::optional<Index> index_;
  std::vector<ListedSession> sessions_;
  std::map<std::string_view, const ListedSession*> sessionByPath_;
  std::map<std::set<Digest>, std::vector<const ListedSession*>> sessionsByProject_;
  std::pair<const ListedSession*, SessionDetail> detail_;
  std::optional<std::vector<LinkKey>> linkKeys_;
  MissingEvidence missing_;
  bool wholeNoted_ = false;
  std::set<std::set<Digest>> projectsNoted_;
  std::optional<std::map<Digest, std::set<Digest>>> projects_;
  std::optional<LocalNames> names_;
  std::optional<People> people_;
  std::map<std::string, std::shared_ptr<const Discovery>> transcripts_;
  std::map<std::string, std::shared_ptr<const SessionContent>> contents_;
  Count contentBytes_ = 0;
};

}  // namespace tacet::graphql
