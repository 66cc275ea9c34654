#include "store/store.h"

#include <algorithm>

#include "config/login_name.h"
#include "config/text.h"
#include "config/version.h"
#include "store/jobs.h"
#include "store/keys.h"
#include "store/ownership.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kKeyWait{5};
constexpr std::size_t kKeyBytes = 32;

bool holdsALine(const std::string& log) {
  const auto file = File::openToRead(log);
  return file && LineReader(*file).end() > 0;
}

/// Of a session that has no log, so that a damaged file stands for nothing.
SessionKey firstKeyIn(const std::string& path) {
  if (auto secret = intactKeyIn(path)) return SessionKey(std::move(*secret));
  const File folder = File::openFolder(parentOf(path));
  folder.lock(kKeyWait);
  auto secret = intactKeyIn(path);
  if (!secret) replaceFile(path, secret.emplace(randomHex(kKeyBytes)) + "\n", Durability::Synced);
  return SessionKey(std::move(*secret));
}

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

Store::Store(const Settings& settings) : settings_(settings), layout_(settings.dir), linkKey_({}) {
  guardStore(layout_);
  auto secret = settings.sharedLinkKey.empty() ? intactKeyIn(layout_.linkKey()) : settings.sharedLinkKey;
  secret ? useLinkKey(std::move(*secret)) : makeLinkKey();
}

void Store::useLinkKey(std::string secret) {
  linkKey_ = LinkKey(std::move(secret));
  actor_ = linkKey_.actor(settings_.actorId);
  tenant_ = linkKey_.identifier(settings_.tenantId);
}

void Store::makeLinkKey() {
  const File folder = File::openFolder(layout_.keys());
  folder.lock(kKeyWait);
  if (auto made = intactKeyIn(layout_.linkKey())) return useLinkKey(std::move(*made));
  const std::string secret = randomHex(kKeyBytes);
  useLinkKey(secret);
  if (ownLinkKeyIsLost(layout_)) {
    openLedger().append(Gap{.reason = GapReason::LinkKeyLost, .keyId = linkKey_.id()}, Timestamp::now());
    keyLosses_.push_back(
        layout_.linkKey() +
        " was lost, so a new link key was made. Earlier changes can be found only with the old "
        "one: restore it to another file, and name that in link_key_file");
  }
  replaceFile(layout_.linkKey(), secret + "\n", Durability::Synced);
}

Identifier Store::operatorId() const {
  return linkKey_.actor(operatorName(settings_, processVariable));
}

SessionKey Store::sessionKey(const Identifier& session) const {
  if (auto secret = intactKeyIn(layout_.sessionKey(session))) return SessionKey(std::move(*secret));
  if (!holdsALine(layout_.sessionLog(session))) return firstKeyIn(layout_.sessionKey(session));
  LogWriter log = openSession(session, kDefaultRuntime);
  return sessionKey(session, log);
}

SessionKey Store::sessionKey(const Identifier& session, LogWriter& log) const {
  const std::string path = layout_.sessionKey(session);
  if (auto secret = intactKeyIn(path)) return SessionKey(std::move(*secret));
  const std::string secret = randomHex(kKeyBytes);
  SessionKey key(secret);
  markUnsettled(layout_, session);
  log.append(Gap{.reason = GapReason::SessionKeyLost, .keyId = key.id()}, Timestamp::now());
  replaceFile(path, secret + "\n", Durability::Synced);
  keyLosses_.push_back(
      path +
      " was lost, so a new key was made. What the session recorded before can be proved only "
      "with the old one, from a backup");
  return key;
}

LogWriter Store::openSession(const Identifier& session, Runtime runtime) const {
  LogWriter log(layout_.sessionLog(session), session, tenant_, noteAppended());
  if (log.length() > 1) return log;

  if (log.length() == 0) {
    LogOpened first = header();
    first.runtime = runtime;
    first.sessionKeyId = firstKeyIn(layout_.sessionKey(session)).id();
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
  const bool fresh = ledger.length() <= 1;
  takeOverInstalls(ledger);
  if (ledger.length() == 0) ledger.open(header(), Timestamp::now());
  if (fresh) {
    syncFolder(layout_.root());
    if (const auto above = parentOf(layout_.root()); isReadable(above)) syncFolder(above);
  }
  return ledger;
}

LogWriter Store::openLogOfAct(const Body& act) const {
  const auto* change = std::get_if<HooksChanged>(&act);
  if (change == nullptr || !change->registered || pathExists(layout_.ledger())) return openLedger();
  return {layout_.installs(), std::nullopt, tenant_};
}

void Store::takeOverInstalls(LogWriter& ledger) const {
  const auto installs = File::openToRead(layout_.installs());
  if (!installs) return;
  // Record N of that file becomes record N + 1, so whoever comes after a crash knows where to go on.
  forEachRecord(
      LineReader(*installs),
      [&](const Record& record, std::string_view /*line*/) {
        if (ledger.length() == 0) ledger.open(header(), record.at);
        if (record.as<HooksChanged>() != nullptr) ledger.append(record.body, record.at);
      },
      std::max<Count>(ledger.length(), 1));
  syncFolder(layout_.root());
  removeFile(layout_.installs());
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
          .workspaceId = ifSet(settings_.workspaceId),
          .linkKeyShared = settings_.sharedLinkKey.empty() ? std::nullopt : std::optional(true)};
}

}  // namespace tacet
