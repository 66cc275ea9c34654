#include "ops/query/catalog.h"

#include <algorithm>

#include "hook/history.h"
#include "store/error.h"
#include "store/keys.h"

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

}  // namespace

void forEachSession(const Layout& layout, const std::function<void(const Session&)>& visit) {
  for (const SessionFile& file : layout.listSessions()) {
    if (const auto session = readSession(file)) visit(*session);
  }
}

SessionFile findSession(const Layout& layout, const Settings& settings, std::string_view name) {
  if (name.empty()) throw Error("name a session: its id, a unique prefix, or `last`", Error::Kind::Usage);
  std::vector<SessionFile> files = layout.listSessions();
  if (name == "last") return lastActive(files);

  std::string prefix(name);
  if (name.starts_with('#')) prefix.replace(0, 1, "hmac-sha256:");
  std::vector<std::string> exact{prefix};
  if (!Identifier::parse(prefix)) {
    for (const LinkKey& key : knownLinkKeys(layout, settings)) exact.push_back(key.identifier(name).text());
  }
  for (const SessionFile& file : files) {
    if (std::ranges::find(exact, file.id.text()) != exact.end()) return file;
  }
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
