#include "hook/notice.h"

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

}  // namespace tacet
