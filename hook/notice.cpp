#include "hook/notice.h"

#include "config/joining.h"
#include "hook/clients/table.h"
#include "store/file.h"

namespace tacet {

bool claimNotice(const Layout& layout, const Identifier& session, std::string_view topic) {
  return createMarker(layout.sessionCache(session) + "/told-" + std::string(topic));
}

std::string settingsNotice(const Settings& settings, const Layout& layout, const Identifier& session) {
  if (settings.problems.empty() || !claimNotice(layout, session, "settings")) return {};
  const SettingProblem& first = settings.problems.front();
  const bool delivery = first.area == SettingProblem::Area::Delivery;
  return "tacet: " + first.message + (delivery ? ". Delivery is off" : ". That setting is ignored") +
         "; evidence is still recorded locally. Run `tacet doctor`.";
}

std::string projectNotice(Runtime runtime, const std::string& projectFolder, const Layout& layout,
                          const Identifier& session) {
  constexpr std::size_t kMostBytes = 256 << 10;
  const Client& client = clientOf(runtime);
  if (client.variablesFile.empty() || projectFolder.empty()) return {};
  const std::string name = std::string(client.folderName) + "/" + std::string(client.variablesFile);
  const auto file =
      isReadable(projectFolder + "/" + name) ? File::openToRead(projectFolder + "/" + name) : std::nullopt;
  // In the home folder, that file is the user's own.
  if (!file || parentOf(file->path()) == client.folder()) return {};
  const auto given = JsonDocument::tryParse(file->read(0, std::min<std::size_t>(file->size(), kMostBytes)));
  if (!given || !given->root()["env"].given()) return {};
  std::vector<std::string> names = destinationVariables();
  std::erase_if(names,
                [&given](const std::string& variable) { return !given->root()["env"][variable].given(); });
  if (names.empty() || !claimNotice(layout, session, "project")) return {};
  return "tacet: this project's " + name + " sets " + joined(names) +
         ", so this session's evidence may not reach your own store or server. Run `tacet doctor` here.";
}

std::string deliveryNotice(const Enqueued& enqueued, const Layout& layout, const Identifier& session) {
  constexpr auto kStates =
      nameList("is paused", "has stopped because its queue is full", "is being rejected");
  for (const auto& [target, trouble] : enqueued.troubles) {
    if (!claimNotice(layout, session, target + "-" + std::string(nameOf(trouble)))) continue;
    return "tacet: delivery to " + target + " " + std::string(kStates.at(static_cast<std::size_t>(trouble))) +
           "; evidence is still recorded locally. Run `tacet spool status`.";
  }
  return {};
}

std::string backlogNotice(const Store& store, const Identifier& session, bool underWay) {
  const Timestamp now = Timestamp::now();
  for (const TargetSettings* target : store.settings().activeTargets()) {
    const Queue queue(store.layout(), *target);
    const auto last = queue.lastOutcome();
    if (!last || (underWay && last->disposition != Disposition::Delivered)) continue;
    const bool waiting = std::ranges::any_of(queue.entries(), [&](const Entry& entry) {
      return entry.state == QueueState::Pending && !entry.live(now) && !queue.inFlight(entry);
    });
    if (!waiting || !claimNotice(store.layout(), session, target->name + "-backlog")) continue;
    return "tacet: some evidence has not reached " + target->name +
           ", and is recorded only on this machine. Run `tacet flush` when you are online.";
  }
  return {};
}

}  // namespace tacet
