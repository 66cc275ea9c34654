#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tacet {

using NameTest = std::function<bool(std::string_view fileName)>;

/// The files below a folder that are named as JSON lines are, or that `alsoNamed` accepts, sorted. A folder
/// that cannot be listed is added to `problems`, and links to folders are not followed below the first level.
std::vector<std::string> transcriptFilesUnder(const std::string& folder,
                                              std::vector<std::string>* problems = nullptr,
                                              const NameTest& alsoNamed = {});

bool isFolder(const std::string& path);
bool isRegularFile(const std::string& path);

}  // namespace tacet
