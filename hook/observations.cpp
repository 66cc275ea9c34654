#include "hook/observations.h"

#include "hook/lines/line_recorder.h"
#include "hook/worktree/file_view.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kEditReadingTime{10};

std::vector<EditedFile> observeEdits(const CallReport& call, const std::string& cwd, const LinkKey& key,
                                     LineRecorder* lines) {
  const Deadline deadline = std::chrono::steady_clock::now() + kEditReadingTime;
  std::vector<EditedFile> files;
  for (const EditTarget& target : call.edits) {
    const Location location = locate(resolvedPath(target.path, cwd));
    const FileView view = viewFile(location.absolute, key, deadline);
    if (lines != nullptr) lines->noteFile(location, view);
    EditedFile file = nameFile(location, key);
    file.state = view.state;
    file.content = view.content;
    file.intent = target.action;
    file.changedAt = view.changedAt;
    file.modifiedAt = view.modifiedAt;
    if (lines != nullptr) lines->expect(file.path, location.absolute, target);
    // A patch may name a file twice, as when it deletes it and adds it anew.
    std::erase_if(files, [&file](const EditedFile& other) {
      return other.path == file.path && other.worktree == file.worktree;
    });
    files.push_back(file);
  }
  return files;
}

}  // namespace

Observations observe(const HookEvent& event, const LinkKey& key) {
  return observe(event, key, nullptr);
}

Observations observe(const HookEvent& event, const LinkKey& key, LineRecorder* lines) {
  Observations observed;
  if (event.kind == EventKind::SessionStart) {
    if (const auto repository = Repository::containing(event.cwd)) {
      observed.repository = repository->digest(key);
      if (const auto branch = repository->branch()) observed.branch = key.digest(Linkable::Branch, *branch);
    }
  }
  const bool aroundACall = event.kind == EventKind::ToolRequest || event.kind == EventKind::ToolResult;
  if (aroundACall && !event.calls.empty())
    observed.editedFiles = observeEdits(event.calls.front(), event.cwd, key, lines);
  return observed;
}

EditedFile nameFile(const Location& location, const LinkKey& key) {
  EditedFile file{.path = key.digest(Linkable::Path, location.name), .state = FileState::Unread};
  if (location.repository) {
    file.repository = location.repository->digest(key);
    file.worktree = location.repository->worktreeDigest(key);
  }
  return file;
}

}  // namespace tacet
