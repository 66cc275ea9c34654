#pragma once

#include <string_view>
#include <vector>

#include "hook/tools.h"

namespace tacet {

/// The files that a patch in the format of OpenAI's models names. A move is a deletion and a creation.
std::vector<EditTarget> patchTargets(std::string_view patch);

}  // namespace tacet
