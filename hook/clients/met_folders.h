#pragma once

// The clients' folders that `tacet install` or a hook has met, so that a timer or a plain shell finds the
// transcripts of a second account too. A path is private, so the list is kept apart from the store, where no
// copy of the evidence takes it along. Each store has its own list, and none if HOME is not set.

#include <string>
#include <vector>

#include "store/vocabulary.h"

namespace tacet {

/// `store` is the store's folder. A folder that is on the list already costs one small read. Throws `Error`.
void noteClientFolder(const std::string& store, Runtime runtime, const std::string& folder);
void forgetClientFolder(const std::string& store, Runtime runtime, const std::string& folder);

/// They need not exist any longer.
std::vector<std::string> metClientFolders(const std::string& store, Runtime runtime);

}  // namespace tacet
