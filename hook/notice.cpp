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

}  // namespace tacet
