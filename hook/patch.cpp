#include "hook/patch.h"

#include "config/text.h"

namespace tacet {

std::vector<EditTarget> patchTargets(std::string_view patch) {
  std::vector<EditTarget> targets;
  while (!patch.empty()) {
    auto line = takeUntil(patch, '\n');
    // A line of a file's own text starts with a space, `+` or `-`, so it is never taken for one of these.
    if (!line.starts_with("*** ")) continue;
    const auto verb = takeUntil(line, ':').substr(4);
    const std::string path(trimmed(line));
    if (path.empty()) continue;
    if (verb == "Move to" && !targets.empty()) targets.back().action = FileAction::Deleted;
    if (verb == "Add File" || verb == "Move to") targets.push_back({path, FileAction::Created});
    if (verb == "Update File") targets.push_back({path, FileAction::Modified});
    if (verb == "Delete File") targets.push_back({path, FileAction::Deleted});
  }
  return targets;
}

}  // namespace tacet
