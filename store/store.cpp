#include "store/store.h"

#include <algorithm>

#include "config/login_name.h"
#include "config/text.h"
#include "config/version.h"
#include "store/keys.h"

namespace tacet {
namespace {

/// Veritio's rule.
Criticality criticalityOf(std::string_view environment) {
  const std::string label = lowercased(environment);
  if (contains(label, "prod")) return Criticality::Production;
  if (contains(label, "stag")) return Criticality::Staging;
  return contains(label, "sandbox") ? Criticality::Sandbox : Criticality::Development;
}

std::string defaultAgentActor(Runtime runtime) {
  std::string id = "agent_" + std::string(nameOf(runtime));
  std::ranges::replace(id, '-', '_');
  return id;
}

}  // namespace

Store::Store(const Settings& settings)
    : settings_(settings),
      layout_(settings.dir),
      linkKey_(settings.sharedLinkKey.empty() ? ensureKeyFile(layout_.linkKey()) : settings.sharedLinkKey),
      actor_(linkKey_.actor(settings.actorId)),
      tenant_(linkKey_.identifier(settings.tenantId)) {}

Identifier Store::operatorId() const {
  return linkKey_.actor(operatorName(settings_, processVariable));
}

SessionKey Store::sessionKey(const Identifier& session) const {
  return SessionKey(ensureKeyFile(layout_.sessionKey(session)));
}

LogWriter Store::openSession(const Identifier& session, Runtime runtime) const {
  LogWriter log(layout_.sessionLog(session), session, tenant_, noteAppended());
  if (log.length() > 1) return log;

  if (log.length() == 0) {
    LogOpened first = header();
    first.runtime = runtime;
    first.agentActorId = linkKey_.identifier(settings_.agentActorId.empty() ? defaultAgentActor(runtime)
                                                                            : settings_.agentActorId);
    log.open(first, Timestamp::now());
  } else {
    log.sync();
  }
  // Whoever made these entries may have died before syncing them.
  for (const std::string& folder :
       {layout_.sessionKeys(), layout_.keys(), layout_.sessions(), layout_.root()}) {
    if (pathExists(folder)) syncFolder(folder);
  }
  openLedger().append(SessionListed{.logId = log.id(), .sessionId = session}, Timestamp::now());
  return log;
}

LogWriter Store::openLedger() const {
  LogWriter ledger(layout_.ledger(), std::nullopt, tenant_, noteAppended());
  if (ledger.length() == 0) ledger.open(header(), Timestamp::now());
  if (ledger.length() == 1) {
    syncFolder(layout_.root());
    if (const auto above = parentOf(layout_.root()); isReadable(above)) syncFolder(above);
  }
  return ledger;
}

AppendListener Store::noteAppended() const {
  return [this](LogSlice slice) {
    // Writes to a session and to the ledger alternate, so the slice that this one continues is one of the
    // last two.
    for (auto before = appended_.end() - std::min<Count>(2, std::ssize(appended_)); before != appended_.end();
         ++before) {
      if (before->log != slice.log || before->last + 1 != slice.first) continue;
      before->last = slice.last;
      return;
    }
    appended_.push_back(std::move(slice));
  };
}

LogOpened Store::header() const {
  const auto ifSet = [this](const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(linkKey_.identifier(name));
  };
  return {.actorId = actor_,
          .criticality = criticalityOf(settings_.environment),
          .environment = linkKey_.identifier(settings_.environment),
          .episodeId = ifSet(settings_.activityEpisodeId),
          .linkKeyId = linkKey_.id(),
          .version = Identifier::of(version()),
          .workspaceId = ifSet(settings_.workspaceId)};
}

}  // namespace tacet
