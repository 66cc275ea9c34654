#include "ops/query/session_lookup.h"

#include <algorithm>

#include "config/joining.h"
#include "ops/query/index/index.h"
#include "ops/query/last_session.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/scope.h"
#include "ops/query/store_access.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/error.h"
#include "store/file.h"
#include "store/keys.h"
#include "store/machine.h"

namespace tacet {
namespace {

/// Throws what became of a session that a ledger knows by one of these ids, or failing any `others` by the
/// start of its id. With no `others` it also throws if such a session could have been lost without trace.
void explainAbsence(Index& index, const std::vector<std::string>& ids, bool others) {
  const auto isClaimed = [&index](const std::string& id) {
    const auto session = Identifier::parse(id);
    return session && !index.claimsWithoutLogs(session).empty();
  };
  const bool exact = std::ranges::any_of(ids, isClaimed);
  if (others && !exact) return;
  MissingEvidence named;
  MissingEvidence nameless;
  for (const Doubt& doubt : allThatIsMissing(index, {}, {}).doubts) {
    if (!doubt.session) {
      nameless.doubts.push_back(doubt);
    } else if (const std::string& id = doubt.session->text();
               !doubt.held && (exact ? std::ranges::count(ids, id) > 0 : id.starts_with(ids.front()))) {
      named.doubts.push_back(doubt);
    }
  }
  if (named.any()) throw SessionAbsent(joined(named.reasons(), "; "), named.doubts);
  if (nameless.any() && !others) {
    throw SessionAbsent("no session matches " + ids.front() +
                            ", but one may have been recorded: " + joined(nameless.reasons(), "; "),
                        nameless.doubts);
  }
}

/// `tenant/machine/log`, which tells apart the logs on a server that claim one session id.
std::string placeOf(const SessionFile& file) {
  if (!file.from) return {};
  return file.from->tenant.text() + "/" + file.from->machine.text() + "/" +
         std::string(lastPartOf(parentOf(file.path)));
}

std::vector<SessionFile> sessionsOfParty(Index& index, const Filter& party) {
  std::vector<SessionFile> files;
  for (ListedSession& listed : index.sessions(party)) files.push_back(std::move(listed.file));
  if (files.empty()) throw Error("no session is of that person, team or tenant; `tacet sessions` lists them");
  return files;
}

/// Without an index it lists the store, and opens one only if the name needs it.
class SessionFinder {
 public:
  SessionFinder(const Layout& layout, const Settings& settings, Index* index)
      : layout_(layout), settings_(settings), given_(index) {}

  SessionFile session(std::string_view name, const Filter& party) {
    if (RemoteStore* server = RemoteStore::current()) {
      if (given_ == nullptr) server->catchUp();
      return server->one<SessionFile>("session", "name", nameAsUtf8(name), "filter", party);
    }
    SessionFile file = log(name, party);
    if (!file.from || index().hasSession({.log = file.path})) return file;
    MissingEvidence erasure = missingFrom(index(), file);
    std::erase_if(erasure.doubts, [](const Doubt& doubt) { return !doubt.erasedAt; });
    if (erasure.any()) throw SessionAbsent(joined(erasure.reasons(), "; "), erasure.doubts);
    return file;
  }

  SessionFile log(std::string_view name, const Filter& party) {
    if (name.empty()) throw usageError("name a session: its id, a unique prefix, or `last`");
    const bool narrowed = party.choosesSessions();
    if (name == "last" && !narrowed) return lastSession(index(), std::nullopt);
    std::optional<std::string_view> place;
    if (const auto at = name.rfind('@'); at != std::string_view::npos && layout_.isServers()) {
      place = name.substr(at + 1);
      name = name.substr(0, at);
    }
    const std::vector<std::string> exact = idsFor(name);
    std::vector<SessionFile> files = narrowed                              ? sessionsOfParty(index(), party)
                                     : given_ != nullptr && name != "last" ? given_->logsStartingWith(exact)
                                                                           : sessionsInScope(layout_);
    std::erase_if(files, [&place](const SessionFile& file) {
      return place &&
             (!file.from || !(file.from->machine.text().starts_with(*place) || placeOf(file) == *place));
    });
    if (name == "last") return lastSession(index(), files);
    if (auto named = onlyOneNamed(files, exact)) return std::move(*named);

    const std::string& prefix = exact.front();
    std::erase_if(files, [&prefix](const SessionFile& file) { return !file.id.text().starts_with(prefix); });
    if (narrowed && files.empty())
      throw Error("no session of that person, team or tenant matches " + std::string(name));
    if (wasEverUsed(layout_)) explainAbsence(index(), exact, !files.empty());
    if (files.empty())
      throw Error("no session matches " + std::string(name) + "; `tacet sessions` lists them");
    if (files.size() > 1) {
      throw usageError(std::to_string(files.size()) + " sessions start with " + prefix + ", such as " +
                       files[0].id.text() + " and " + files[1].id.text() + "; give more of the id");
    }
    return files.front();
  }

 private:
  Index& index() {
    if (given_ != nullptr) return *given_;
    return own_ ? *own_ : own_.emplace(layout_);
  }

  /// The first may also be the start of an id.
  std::vector<std::string> idsFor(std::string_view name) const {
    std::string prefix(name);
    if (name.starts_with('#')) prefix.replace(0, 1, "hmac-sha256:");
    std::vector<std::string> ids{prefix};
    if (!Identifier::parse(prefix)) {
      for (const LinkKey& key : knownLinkKeys(layout_, settings_)) ids.push_back(key.identifier(name).text());
    }
    return ids;
  }

  static std::optional<SessionFile> onlyOneNamed(std::vector<SessionFile> files,
                                                 const std::vector<std::string>& ids) {
    std::erase_if(files,
                  [&ids](const SessionFile& file) { return std::ranges::count(ids, file.id.text()) == 0; });
    const auto isDelivered = [](const SessionFile& file) { return file.from.has_value(); };
    if (files.size() > 1 && std::ranges::any_of(files, isDelivered)) {
      std::string choices;
      for (const SessionFile& file : files) choices += " " + fullNameOf(file);
      throw usageError("several logs have that session id; name one of:" + choices);
    }
    return files.empty() ? std::nullopt : std::optional(files.front());
  }

  const Layout& layout_;
  const Settings& settings_;
  Index* given_;
  std::optional<Index> own_;
};

}  // namespace

std::vector<SessionFile> listReadableSessions(const Layout& layout) {
  std::vector<SessionFile> files = sessionsInScope(layout);
  if (!layout.isServers()) return files;
  std::set<std::string> indexed;
  for (LogExtent& log : Index(layout).extents()) indexed.insert(std::move(log.path));
  std::erase_if(files,
                [&indexed](const SessionFile& file) { return file.from && !indexed.contains(file.path); });
  return files;
}

void forEachSession(const Layout& layout, const std::function<void(const Session&)>& visit) {
  for (const SessionFile& file : listReadableSessions(layout)) {
    if (const auto session = readSession(file)) visit(*session);
  }
}

SessionFile findSession(const Layout& layout, const Settings& settings, std::string_view name,
                        const Filter& party) {
  return SessionFinder(layout, settings, nullptr).session(name, party);
}

SessionFile findSession(Index& index, const Settings& settings, std::string_view name, const Filter& party) {
  return SessionFinder(index.layout(), settings, &index).session(name, party);
}

SessionFile findLog(const Layout& layout, const Settings& settings, std::string_view name,
                    const Filter& party) {
  return SessionFinder(layout, settings, nullptr).log(name, party);
}

std::string fullNameOf(const SessionFile& file) {
  return file.from ? file.id.text() + "@" + placeOf(file) : file.id.text();
}

}  // namespace tacet
