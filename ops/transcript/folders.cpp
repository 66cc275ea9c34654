#include "ops/transcript/folders.h"

#include <algorithm>
#include <filesystem>

#include "ops/transcript/transcript_file.h"

namespace tacet {
namespace {

namespace fs = std::filesystem;

bool namedAsATranscript(const std::string& path, const NameTest& alsoNamed) {
  return uncompressedName(path).ends_with(".jsonl") || path.ends_with(".jsonl.record") ||
         (alsoNamed && alsoNamed(lastPartOf(path)));
}

void walk(const fs::path& folder, int depth, const NameTest& alsoNamed, std::vector<std::string>& files,
          std::vector<std::string>* problems) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code gone;
    if (entry->is_directory(gone)) {
      if (depth == 0 || !entry->is_symlink(gone)) walk(entry->path(), depth + 1, alsoNamed, files, problems);
    } else if (namedAsATranscript(entry->path().native(), alsoNamed) && entry->is_regular_file(gone)) {
      files.push_back(entry->path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory && problems != nullptr) {
    problems->push_back("cannot list " + folder.string() + ": " + error.message());
  }
}

}  // namespace

std::vector<std::string> transcriptFilesUnder(const std::string& folder, std::vector<std::string>* problems,
                                              const NameTest& alsoNamed) {
  std::vector<std::string> files;
  walk(folder, 0, alsoNamed, files, problems);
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
