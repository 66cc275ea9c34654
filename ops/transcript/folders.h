#pragma once

#include <string>
#include <vector>

namespace tacet {

/// The files below a folder that are named as transcripts are, sorted. A folder that cannot be listed is
/// added to `problems`, and links to folders are not followed below the first level.
std::vector<std::string> transcriptFilesUnder(const std::string& folder,
                                              std::vector<std::string>* problems = nullptr);

bool isFolder(const std::string& path);
bool isRegularFile(const std::string& path);

}  // namespace tacet
