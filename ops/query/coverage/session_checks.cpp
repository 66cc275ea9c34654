#include "ops/query/coverage/session_checks.h"

#include "ops/query/remote/lookups.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/scope.h"
#include "ops/query/store_access.h"
#include "ops/team/replica_check.h"
#include "ops/team/witness_protocol.h"
#include "store/file.h"
#include "store/proof/signing_key.h"

namespace tacet {
namespace {

/// Reads the server's ledger, and each machine, once.
class SessionVerifier {
 public:
  explicit SessionVerifier(const Settings& settings)
      : layout_(settings.dir), witness_(configuredWitness(settings)) {}

  std::set<Fault> faultsOf(const SessionFile& file, Count lastSeq) {
    std::set<Fault> faults;
    if (!file.from) {
      for (const Problem& problem : verifySession(layout_, {.witness = witness_}, file.id).problems)
        faults.insert(problem.fault);
      return faults;
    }
    const ReplicaFindings& replica = replicaOf(*file.from);
    for (const Problem& problem : replica.verdict.problems) {
      if (!problem.session || problem.session == file.id) faults.insert(problem.fault);
    }
    // What the session has gone on to do is not sealed until that turn ends, and need not be.
    const auto unwitnessed = replica.firstUnwitnessed.find(file.path);
    if (faults.empty() && unwitnessed != replica.firstUnwitnessed.end() && unwitnessed->second <= lastSeq)
      faults.insert(Fault::NotWitnessed);
    return faults;
  }

 private:
  const ReplicaFindings& replicaOf(const Provenance& from) {
    const auto [place, fresh] = replicas_.try_emplace({from.tenant, from.machine});
    ReplicaFindings& found = place->second;
    if (!fresh) return found;
    if (!server_) server_.emplace(layout_);
    auto machine = server_->state.described(from.tenant, from.machine);
    if (!machine) machine = Machine::load(layout_, from.tenant, from.machine);
    if (machine) {
      found = checkReplica(*machine, *server_, witnessOfServer());
      found.awaitMissing(*machine);
    } else {
      found.verdict.problems.push_back({.fault = Fault::MissingMachine});
    }
    found.verdict.report(server_->ledger.verdict.problems);
    for (const Problem& problem : server_->problems) {
      if (!problem.machine || problem.machine == from.machine) found.verdict.problems.push_back(problem);
    }
    return found;
  }

  VerifierKey witnessOfServer() const {
    if (witness_) return *witness_;
    const auto own = isReadable(layout_.witnessKey()) ? SigningKey::load(layout_.witnessKey()) : std::nullopt;
    if (own) return own->verifier();
    throw Error(
        "the server's witness key cannot be read; set TACET_WITNESS_VKEY where its folder is, to "
        "the line that `tacet serve vkey` prints");
  }

  Layout layout_;
  std::optional<VerifierKey> witness_;
  std::optional<ServerAudit> server_;
  std::map<std::pair<Identifier, Identifier>, ReplicaFindings> replicas_;
};

}  // namespace

std::vector<CheckedSession> checkSessions(const Settings& settings, Index& index,
                                          const std::vector<InvolvedSession>& sessions) {
  if (sessions.empty()) return {};
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::vector<CheckedSession>>("checkedSessions", "sessions", sessions);
  std::multimap<Identifier, const InvolvedSession*> byId;
  for (const InvolvedSession& session : sessions) byId.emplace(session.id, &session);
  const Policy policy = loadPolicy(settings);
  const std::vector<LinkKey> keys = linkKeysToSearch(settings);
  SessionVerifier verifier(settings);
  std::vector<CheckedSession> all;
  index.recheck({});
  for (const SessionFile& file : sessionsInScope(index.layout())) {
    std::optional<Count> lastSeq;
    for (auto [each, end] = byId.equal_range(file.id); each != end; ++each) {
      const InvolvedSession& session = *each->second;
      if (!session.machine || (file.from && file.from->machine == session.machine))
        lastSeq = std::max(lastSeq.value_or(1), session.lastSeq);
    }
    if (!lastSeq) continue;
    const Filter itsLog{.log = file.path};
    for (ListedSession& listed : index.sessions(itsLog)) {
      PolicyFindings broken = findingsUnder(policy, index, itsLog, keys);
      CheckedSession checked{
          std::move(listed), verifier.faultsOf(file, *lastSeq), {}, std::move(broken.missing)};
      for (const PolicyFinding& finding : broken.findings) {
        if (!finding.review)
          checked.findings.push_back({finding.id, finding.rule, finding.subject, finding.count});
      }
      all.push_back(std::move(checked));
    }
  }
  std::ranges::stable_sort(all, {}, [](const CheckedSession& each) { return each.listed.summary.startedAt; });
  return all;
}

void lookUpCheckedSessions(LookupCall& call) {
  call.giveAll(
      checkSessions(call.settings(), call.index(), call.argument<std::vector<InvolvedSession>>("sessions")));
}

}  // namespace tacet
