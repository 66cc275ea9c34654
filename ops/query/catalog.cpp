#include "ops/query/catalog.h"

#include <algorithm>

#include "hook/history.h"
#include "store/error.h"
#include "store/keys.h"
#include "store/machine.h"

namespace tacet {
namespace {

SessionFile lastActive(const std::vector<SessionFile>& files) {
  std::optional<std::pair<Timestamp, SessionFile>> last;
  for (const SessionFile& file : files) {
    const auto log = File::openToRead(file.path);
    if (!log) continue;
    // A recovered record can be older than those before it, so the last that a hook wrote counts too.
    History(LineReader(*log)).newest("", Reach::Recent, [&](const Record& record) {
      if (record.seq == 1 && last) return true;
      if (!last || record.occurredAt() >= last->first) last = {record.occurredAt(), file};
      return record.recovered() == nullptr;
    });
  }
  if (!last) throw Error("no session has been recorded; `tacet doctor` checks the set-up");
  return last->second;
}

/// `tenant/machine/log`, which tells apart the logs on a server that claim one session id.
std::string placeOf(const SessionFile& file) {
  if (!file.from) return {};
  return file.from->tenant.text() + "/" + file.from->machine.text() + "/" +
         std::string(lastPartOf(parentOf(file.path)));
}

}  // namespace

void forEachSession(const Layout& layout, const std::function<void(const Session&)>& visit) {
  for (const SessionFile& file : listAllSessions(layout)) {
    if (const auto session = readSession(file)) visit(*session);
  }
}

SessionFile findSession(const Layout& layout, const Settings& settings, std::string_view name) {
  if (name.empty()) throw Error("name a session: its id, a unique prefix, or `last`", Error::Kind::Usage);
  std::vector<SessionFile> files = listAllSessions(layout);
  if (const auto at = name.rfind('@'); at != std::string_view::npos && pathExists(layout.machines())) {
    const std::string_view place = name.substr(at + 1);
    std::erase_if(files, [place](const SessionFile& file) {
      return !file.from || !(file.from->machine.text().starts_with(place) || placeOf(file) == place);
    });
    name = name.substr(0, at);
  }
  if (name == "last") return lastActive(files);

  std::string prefix(name);
  if (name.starts_with('#')) prefix.replace(0, 1, "hmac-sha256:");
  std::vector<std::string> exact{prefix};
  if (!Identifier::parse(prefix)) {
    for (const LinkKey& key : knownLinkKeys(layout, settings)) exact.push_back(key.identifier(name).text());
  }
  std::vector<SessionFile> named = files;
  std::erase_if(named,
                [&exact](const SessionFile& file) { return std::ranges::count(exact, file.id.text()) == 0; });
  if (named.size() > 1 && named.back().from) {
    std::string choices;
    for (const SessionFile& file : named) choices += " " + file.id.text() + "@" + placeOf(file);
    throw Error("several logs have that session id; name one of:" + choices, Error::Kind::Usage);
  }
  if (!named.empty()) return named.front();
  std::erase_if(files, [&prefix](const SessionFile& file) { return !file.id.text().starts_with(prefix); });
  if (files.empty()) throw Error("no session matches " + std::string(name) + "; `tacet sessions` lists them");
  if (files.size() > 1) {
    throw Error(std::to_string(files.size()) + " sessions start with " + prefix + ", such as " +
                    files[0].id.text() + " and " + files[1].id.text() + "; give more of the id",
                Error::Kind::Usage);
  }
  return files.front();
}

}  // namespace tacet
