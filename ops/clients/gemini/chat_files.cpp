#include "ops/clients/gemini/chat_files.h"

#include "config/text.h"
#include "hook/clients/table.h"
#include "hook/identifiers.h"
#include "hook/worktree/repository.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"

namespace tacet::gemini {
namespace {

constexpr std::size_t kIdLettersInName = 8;

bool isHeader(Node line) {
  return line["sessionId"].isString() && line["projectHash"].isString();
}

/// The first of the workspace's folders, as the model was told them.
std::string_view folderIn(std::string_view context) {
  constexpr std::string_view kLabel = "**Workspace Directories:**\n  - ";
  const auto at = context.find(kLabel);
  if (!context.starts_with(kContextTag) || at == std::string_view::npos) return {};
  context.remove_prefix(at + kLabel.size());
  return takeUntil(context, '\n');
}

/// The client notes it beside `chats`.
std::string notedProject(const std::string& chats) {
  const std::string note = parentOf(chats) + "/.project_root";
  return isRegularFile(note) && isReadable(note) ? std::string(trimmed(readFile(note).value_or(""))) : "";
}

/// Also if its header is damaged, so that this is reported.
bool mayBeOfSession(const std::string& path, const std::string& sessionId) {
  bool fits = true;
  probeLines(path, [&](Node line) {
    fits = !isHeader(line) || line["sessionId"].text() == sessionId;
    return false;
  });
  return fits;
}

}  // namespace

std::vector<std::string> chatRootsIn(const std::string& folder) {
  return {folder + "/tmp"};
}

std::vector<std::string> chatRoots(const Settings& /*settings*/) {
  const std::string folder = kGemini.folder();
  return folder.empty() ? std::vector<std::string>() : chatRootsIn(folder);
}

bool mayBeAChat(std::string_view path) {
  const std::string folder = parentOf(std::string(path));
  return folder.ends_with("/chats") || parentOf(folder).ends_with("/chats");
}

std::vector<std::string> chatsOf(const std::string& root, const std::string& sessionId) {
  const std::string ending = "-" + sessionId.substr(0, kIdLettersInName) + ".jsonl";
  std::vector<std::string> files;
  for (const std::string& project : listFolder(root)) {
    const std::string chats = root + "/" + project + "/chats/";
    if (!isFolder(chats) || !isReadable(chats)) continue;
    for (const std::string& name : listFolder(chats)) {
      const std::string path = chats + name;
      if (name.ends_with(ending) && isRegularFile(path) && mayBeOfSession(path, sessionId))
        files.push_back(path);
    }
    for (std::string& file : transcriptFilesUnder(chats + sessionId)) files.push_back(std::move(file));
  }
  return files;
}

std::vector<Source> recogniseChat(const std::string& path) {
  Source source;
  bool headed = false;
  bool subagent = false;
  bool headless = false;
  probeLines(path, [&](Node line) {
    if (headed) {
      source.cwd = folderIn(textOf(line["$set"]["messages"].at(0)["content"]));
      return false;
    }
    headed = isHeader(line);
    headless = !headed && (line["$set"].isObject() || line["type"].text() == "gemini");
    // Any other client's line has a type that is not `user`, or else no content of its own.
    if (!headed) return !headless && line["type"].text() == "user" && line["content"].given();
    subagent = line["kind"].text() == "subagent";
    source.sessionId = line["sessionId"].text();
    source.startedAt = readTime(line["startTime"]).value_or(Timestamp{});
    source.cwd = line["directories"].at(0).text();
    return source.cwd.empty();
  });
  if (!headed && !headless) return {};

  const std::string folder = parentOf(resolvedPath(path));
  const std::string_view folderName = lastPartOf(folder);
  const bool inSessionsFolder = parentOf(folder).ends_with("/chats") || isRandomId(folderName);
  if (headless) {
    subagent = inSessionsFolder && isRandomId(stemOf(path));
    if (!subagent) refuseWithoutHeader(path);
    source.sessionId = stemOf(path);
  }
  if (subagent) {
    source.agentId = source.sessionId;
    if (inSessionsFolder) source.sessionId = folderName;
    return {source};
  }
  if (std::string project = notedProject(folder); !project.empty()) source.cwd = std::move(project);
  if (Identifier::parse(source.sessionId)) source.subagentFolder = folder + "/" + source.sessionId;
  return {source};
}

}  // namespace tacet::gemini
