#include "hook/worktree/repository.h"

#include <sys/stat.h>

#include <filesystem>

#include "config/text.h"
#include "hook/worktree/git.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

/// One of git's small files. Empty if it is not a readable regular file: evidence matters more than its
/// label.
std::string readGitFile(const std::string& path) {
  constexpr off_t kMostBytes = 4 << 20;
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > kMostBytes)
    return {};
  try {
    return std::string(trimmed(withoutBom(readFile(path).value_or(""))));
  } catch (const Error&) {
    return {};
  }
}

std::string_view configValue(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('"')) return text.substr(1, text.find('"', 1) - 1);
  return trimmed(text.substr(0, text.find_first_of("#;")));
}

std::string remoteUrl(const std::string& config) {
  std::string first;
  std::string section;
  for (const auto rawLine : split(config, '\n')) {
    auto line = trimmed(rawLine);
    if (line.starts_with('[')) {
      section = lowercased(takeUntil(line, ']'));
    }
    if (!section.starts_with("[remote ") || lowercased(trimmed(takeUntil(line, '='))) != "url") continue;
    if (section == "[remote \"origin\"") return std::string(configValue(line));
    if (first.empty()) first = configValue(line);
  }
  return first;
}

/// The ref that HEAD names. Empty if it is detached, or git gives no answer.
std::string headByGit(const std::string& root) {
  std::string output;
  try {
    Git(root, std::chrono::steady_clock::now() + std::chrono::seconds(2))
        .run({"symbolic-ref", "--quiet", "HEAD"}, "", [&output](std::string_view part) { output += part; });
  } catch (const GitError&) {
    return {};
  }
  return std::string(trimmed(output));
}

}  // namespace

std::optional<Repository> Repository::containing(const std::string& folder) {
  constexpr std::string_view kPointer = "gitdir:";
  if (folder.empty()) return std::nullopt;
  Repository repository;
  for (std::string root = resolvedPath(folder); root.starts_with('/'); root = parentOf(root)) {
    repository.root_ = root;
    repository.gitFolder_ = root + "/.git";
    if (const std::string pointer = readGitFile(repository.gitFolder_); pointer.starts_with(kPointer)) {
      repository.gitFolder_ = resolvedPath(std::string(trimmed(pointer.substr(kPointer.size()))), root);
    }
    if (isReadable(repository.gitFolder_ + "/HEAD")) return repository;
    if (root == "/") break;
  }
  return std::nullopt;
}

std::string Repository::commonFolder() const {
  const std::string common = readGitFile(gitFolder_ + "/commondir");
  return common.empty() ? gitFolder_ : resolvedPath(common, gitFolder_);
}

std::string Repository::identity() const {
  std::string common = commonFolder();
  const std::string url = remoteUrl(readGitFile(common + "/config"));
  if (url.empty()) return common;
  return normalisedRemote(url.starts_with('.') ? resolvedPath(url, parentOf(common)) : url);
}

std::optional<std::string> Repository::branch() const {
  constexpr std::string_view kBranch = "ref: refs/heads/";
  std::string head = readGitFile(gitFolder_ + "/HEAD");
  // A reftable repository keeps its branch elsewhere and leaves this stand-in.
  if (head.ends_with("/.invalid")) head = "ref: " + headByGit(root_);
  if (!head.starts_with(kBranch)) return std::nullopt;
  return head.substr(kBranch.size());
}

std::string normalisedRemote(std::string_view url) {
  std::string_view host;
  if (const auto scheme = url.find("://"); scheme != std::string_view::npos) {
    url.remove_prefix(scheme + 3);
    host = takeUntil(url, '/');
    url = url.substr(0, url.find_first_of("?#"));
  } else if (url.find(':') < url.find('/')) {
    host = takeUntil(url, ':');
  }
  host.remove_prefix(host.rfind('@') + 1);
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  while (url.starts_with('/')) url.remove_prefix(1);
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(".git")) url.remove_suffix(4);
  return lowercased(host) + "/" + std::string(url);
}

std::string resolvedPath(const std::string& path, const std::string& base) {
  namespace fs = std::filesystem;
  constexpr std::size_t kLongestPath = 4096;
  if (path.size() + base.size() > kLongestPath || contains(path, {"\0", 1})) return "unresolvable:" + path;
  std::error_code error;
  const fs::path absolute = fs::absolute(fs::path(base.empty() ? "." : base) / path, error);
  const fs::path resolved = fs::weakly_canonical(absolute, error);
  std::string text = (error ? absolute.lexically_normal() : resolved).string();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

Location locate(const std::string& absolute) {
  Location location{.absolute = absolute, .name = absolute};
  if (absolute.starts_with('/')) location.repository = Repository::containing(parentOf(absolute));
  if (location.repository) {
    const std::string& root = location.repository->root();
    location.name = absolute.substr(root == "/" ? 1 : root.size() + 1);
  }
  return location;
}

}  // namespace tacet
