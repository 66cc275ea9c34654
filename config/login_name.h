#pragma once

#include <string>

#include "config/settings.h"

namespace tacet {

/// LOGNAME or USER, else the user's name in /etc/passwd, else `uid<number>`.
std::string loginName(const Environment& environment);

/// The setting `actor_id`, if it names someone. Otherwise, and for its `{user}`, whoever called `sudo`, or
/// else the login name.
std::string operatorName(const Settings& settings, const Environment& environment);

}  // namespace tacet
