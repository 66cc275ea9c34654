#pragma once

// The part of a user's config file that `tacet join` writes: one marked block at the top. A line of the
// user's that sets the same thing becomes a comment, so that taking the block out gives the file back as it
// was.

#include <map>
#include <string>

#include "ops/clients/settings/settings_file.h"

namespace tacet {

/// Writes nothing. A key whose value is empty is only taken from the user. Throws if the file is not valid.
FileEdit withJoinedSettings(const std::string& path, const std::map<std::string, std::string>& values);
FileEdit withoutJoinedSettings(const std::string& path);

}  // namespace tacet
