#pragma once

#include <string>

#include "config/settings.h"

namespace tacet {

/// LOGNAME or USER, else the user's name in /etc/passwd, else `uid<number>`.
std::string loginName(const Environment& environment);

}  // namespace tacet
