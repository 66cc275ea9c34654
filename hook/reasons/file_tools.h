#pragma once

#include "hook/event.h"

namespace tacet {

/// The files that a call of a file or search tool reads, changes or names, whichever client's it is.
CallClues cluesOfFileTool(const CallReport& call, Json input);

}  // namespace tacet
