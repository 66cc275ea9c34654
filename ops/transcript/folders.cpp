#include "ops/transcript/folders.h"

#include <algorithm>
#include <filesystem>

#include "ops/transcript/transcript_file.h"

namespace tacet {
namespace {

namespace fs = std::filesystem;

bool namedAsATranscript(const std::string& path) {
  return uncompressedName(path).ends_with(".jsonl") || path.ends_with(".jsonl.record") ||
         path.ends_with("/state.db");
}

void walk(const fs::path& folder, int depth, std::vector<std::string>& files,
          std::vector<std::string>* problems) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code gone;
    if (entry->is_directory(gone)) {
      if (depth == 0 || !entry->is_symlink(gone)) walk(entry->path(), depth + 1, files, problems);
    } else if (namedAsATranscript(entry->path().native()) && entry->is_regular_file(gone)) {
      files.push_back(entry->path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory && problems != nullptr) {
    problems->push_back("cannot list " + folder.string() + ": " + error.message());
  }
}

}  // namespace

std::vector<std::string> transcriptFilesUnder(const std::string& folder, std::vector<std::string>* problems) {
  std::vector<std::string> files;
  walk(folder, 0, files, problems);
  std::ranges::sort(files);
  return files;
}

bool isFolder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool isRegularFile(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

}  // namespace tacet
