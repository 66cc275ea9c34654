#include "store/layout.h"

#include <sys/stat.h>

#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

void collectSessions(const std::string& folder, std::vector<SessionFile>& found) {
  constexpr std::string_view kSuffix = ".jsonl";
  const std::vector<std::string> names = listFolder(folder);
  if (found.empty()) found.reserve(names.size());
  for (const std::string_view name : names) {
    std::string path;
    path.reserve(folder.size() + 1 + name.size());
    path.append(folder).append("/").append(name);
    struct stat status {};
    if (name.ends_with(kSuffix)) {
      auto id = Identifier::parse(name.substr(0, name.size() - kSuffix.size()));
      if (id) found.push_back({std::move(*id), std::move(path)});
    } else if (::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
      collectSessions(path, found);
    }
  }
}

}  // namespace

Layout::Layout(std::string root) : root_(std::move(root)) {
  if (root_.empty()) throw Error("no folder for the store: set TACET_DIR or HOME", Error::Kind::Usage);
  while (root_.size() > 1 && root_.ends_with('/')) root_.pop_back();
}

bool Layout::isServers() const {
  return pathExists(machines());
}

std::vector<SessionFile> Layout::listSessions() const {
  std::vector<SessionFile> found;
  collectSessions(sessions(), found);
  return found;
}

}  // namespace tacet
