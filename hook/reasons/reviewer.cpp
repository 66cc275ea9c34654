#include "hook/reasons/reviewer.h"

#include <algorithm>

#include "hook/worktree/repository.h"
#include "store/error.h"

namespace tacet {
namespace {

/// Follows symbolic links, and takes in a project's whole repository with its other worktrees.
bool isPartOf(const std::string& project, const std::string& path, const std::string& home) {
  const std::string real = resolvedPath(path);
  if ((real + "/").starts_with(resolvedPath(project) + "/")) return true;
  const auto own = Repository::containing(project);
  // A home folder that is kept in git does not make all of it one project.
  if (!own || (!home.empty() && own->root() == resolvedPath(home))) return false;
  if ((real + "/").starts_with(own->root() + "/")) return true;
  const auto other = Repository::containing(real);
  return other && resolvedPath(other->commonFolder()) == resolvedPath(own->commonFolder());
}

}  // namespace

Reviewer::Reviewer(const Settings& settings, std::vector<SensitiveLabel> sensitive)
    : machine_{.home = processVariable("HOME").value_or(""),
               .temporary = processVariable("TMPDIR").value_or(""),
               .recorder = {settings.dir, settings.policyFile}},
      sensitive_(std::move(sensitive)) {}

Reviewer Reviewer::forRecording(const Settings& settings, std::vector<std::string>& warnings) {
  std::vector<SensitiveLabel> sensitive;
  attempted(warnings, [&] { sensitive = loadPolicy(settings).sensitive; });
  return {settings, std::move(sensitive)};
}

CallReview Reviewer::review(const CallReport& call, const std::string& cwd,
                            std::vector<std::string> folders) const {
  Workspace workspace = machine_;
  std::erase_if(folders, [](const std::string& folder) { return !folder.starts_with('/'); });
  if (cwd.starts_with('/')) {
    workspace.cwd = cwd;
    // To empty a subfolder is not to destroy a project.
    if (std::ranges::none_of(folders,
                             [&cwd](const std::string& folder) { return cwd.starts_with(folder + "/"); }))
      folders.push_back(cwd);
  }
  workspace.projects = folders;
  workspace.isInsideAfterAll = [&](const std::string& path) {
    return std::ranges::any_of(folders, [&](const std::string& project) {
      std::vector<std::string> unreadable;
      bool inside = true;  // What cannot be looked at is not said to be outside.
      attempted(unreadable, [&] { inside = isPartOf(project, path, machine_.home); });
      return inside;
    });
  };
  CallClues clues = call.clues;
  if (clues.start.empty() && call.reach.starts.size() == 1) clues.start = call.reach.starts.front();
  return reviewClues(clues, workspace, sensitive_);
}

}  // namespace tacet
