#include "config/login_name.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "config/text.h"

namespace tacet {

std::string loginName(const Environment& environment) {
  for (const char* variable : {"LOGNAME", "USER"}) {
    if (auto name = environment(variable)) return *name;
  }
  // getpwuid loads shared libraries, which a static program cannot, and may wait on a directory server.
  const std::string uid = std::to_string(::getuid());
  std::ifstream accounts("/etc/passwd");
  for (std::string line; std::getline(accounts, line);) {
    const auto columns = split(line, ':');
    if (columns.size() > 2 && columns[2] == uid) return std::string(columns[0]);
  }
  return "uid" + uid;
}

std::string operatorName(const Settings& settings, const Environment& environment) {
  constexpr std::string_view kUser = "{user}";
  const auto person = [&environment] { return environment("SUDO_USER").value_or(loginName(environment)); };
  if (settings.actorId == kDefaultActorId) return person();
  const auto given = std::ranges::find(settings.origins, "actor_id", &SettingOrigin::key);
  if (given == settings.origins.end() || !contains(given->value, kUser)) return settings.actorId;
  return std::string(given->value).replace(given->value.find(kUser), kUser.size(), person());
}

}  // namespace tacet
