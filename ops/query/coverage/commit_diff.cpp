#include "ops/query/coverage/commit_diff.h"

#include <algorithm>
#include <future>

#include "config/text.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

constexpr std::string_view kSubmoduleMode = "160000";

struct CommitHeader {
  std::vector<std::string> parents;
  Timestamp at;
};

/// From the object itself: other commands pass off the edge of a shallow clone as a root.
CommitHeader headerOf(const Git& git, const std::string& commit) {
  const auto text = gitAnswer(git, {"cat-file", "commit", commit});
  if (!text) throw Error("this clone lacks the commit " + commit + "; `git fetch --unshallow` fetches it");
  CommitHeader header;
  for (const std::string_view line : split(*text, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() < 2) break;
    if (words[0] == "parent") header.parents.emplace_back(words[1]);
    if (words[0] != "committer") continue;
    constexpr std::int64_t kLatestSecond = std::int64_t{1} << 40;
    header.at = {
        std::clamp<std::int64_t>(parseInteger(words[words.size() - 2]).value_or(0), 0, kLatestSecond) * 1000};
    break;
  }
  return header;
}

std::vector<std::string> diffItems(const Git& git, const CommitDiff& diff, std::vector<std::string> options) {
  options.insert(options.begin(),
                 {"diff-tree", "-r", "-z", "--root", "--no-commit-id", "--ignore-submodules=none"});
  if (diff.base) options.push_back(*diff.base);
  options.insert(options.end(), {diff.tip, "--"});
  std::vector<std::string> items;
  git.runForItems(options, [&items](std::string_view item) { items.emplace_back(item); });
  return items;
}

void listFiles(const Git& git, CommitDiff& diff) {
  // ":mode mode blob blob letter", then the path.
  const std::vector<std::string> items = diffItems(git, diff, {"--raw", "--no-renames"});
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    const auto fields = split(std::string_view(items[i]).substr(1), ' ');
    DiffedFile file{.path = items[i + 1], .action = FileAction::Modified};
    if (fields.at(4) == "A") file.action = FileAction::Created;
    if (fields[4] == "D") file.action = FileAction::Deleted;
    file.submodule = fields[file.action == FileAction::Deleted ? 0 : 1] == kSubmoduleMode;
    if (file.action != FileAction::Created && fields[0] != kSubmoduleMode) file.before = fields[2];
    if (file.action != FileAction::Deleted && !file.submodule) file.after = fields[3];
    diff.files.push_back(std::move(file));
  }
}

/// Each line has a commit and its author's date.
void noteCommits(std::string_view lines, CommitDiff& diff) {
  diff.authoredAt = diff.tipAt;
  for (std::string_view line : split(lines, '\n')) {
    diff.commits.emplace_back(takeUntil(line, ' '));
    if (const auto seconds = parseInteger(line); seconds && *seconds < diff.authoredAt.ms / 1000)
      diff.authoredAt = {std::max<std::int64_t>(0, *seconds) * 1000};
  }
}

void findRenames(const Git& git, CommitDiff& diff) {
  for (const FileAction needed : {FileAction::Created, FileAction::Deleted}) {
    if (std::ranges::count(diff.files, needed, &DiffedFile::action) == 0) return;
  }
  std::vector<std::string> items;  // A score, the old path and the new one.
  try {
    items = diffItems(git, diff, {"--name-status", "--find-renames", "--diff-filter=R"});
  } catch (const GitError&) {
    return;  // A partial clone lacks the blobs to compare.
  }
  std::map<std::string_view, DiffedFile*> byPath;
  for (DiffedFile& file : diff.files) byPath[file.path] = &file;
  for (std::size_t i = 0; i + 2 < items.size(); i += 3) {
    DiffedFile& file = *byPath.at(items[i + 2]);
    file.renamedFrom = items[i + 1];
    file.before = byPath.at(items[i + 1])->before;
  }
}

}  // namespace

std::optional<std::string> gitAnswer(const Git& git, const std::vector<std::string>& arguments) {
  std::string output;
  try {
    git.run(arguments, "", [&output](std::string_view chunk) { output += chunk; });
  } catch (const GitError&) {
    return std::nullopt;
  }
  return std::string(trimmed(output));
}

std::string commitNamed(const Git& git, const std::string& name) {
  const auto verified = [&git](const std::string& text) {
    return gitAnswer(git, {"rev-parse", "--verify", "--quiet", text});
  };
  // In two steps, since `:/text` would take a suffix as more text.
  const auto object = name.starts_with('-') ? std::nullopt : verified(name);
  const auto commit = object && CommitId::parse(*object) ? verified(*object + "^{commit}") : std::nullopt;
  if (commit) return *commit;
  if (!gitAnswer(git, {"rev-parse", "--git-dir"}))
    throw Error("git is not installed, or refuses this repository; `git status` says why");
  throw usageError("'" + name +
                   "' names no commit here; give one such as HEAD, or a range such as main..HEAD");
}

bool lacksCommits(const Git& git, const CommitDiff& diff, std::string_view edges) {
  return std::ranges::any_of(diff.commits, [&](const std::string& commit) {
    if (!contains(edges, commit)) return false;
    const std::vector<std::string> parents = headerOf(git, commit).parents;
    return std::ranges::any_of(parents, [&diff](const std::string& parent) { return parent != diff.base; });
  });
}

CommitDiff diffOf(const Git& git, const std::string& revisions) {
  CommitDiff diff;
  const auto dots = revisions.starts_with(":/") ? std::string::npos : revisions.find("..");
  if (dots == std::string::npos) {
    diff.tip = commitNamed(git, revisions);
  } else {
    const auto end = [&git](const std::string& name) {
      return commitNamed(git, name.empty() ? "HEAD" : name);
    };
    diff.tip = end(revisions.substr(dots + (revisions.compare(dots, 3, "...") == 0 ? 3 : 2)));
    diff.base = gitAnswer(git, {"merge-base", end(revisions.substr(0, dots)), diff.tip});
    if (!diff.base)
      throw Error("the ends of " + revisions +
                  " share no commit; in a shallow clone, run `git fetch --unshallow`");
  }
  const CommitHeader tip = headerOf(git, diff.tip);
  diff.tipAt = tip.at;
  if (!diff.base && !tip.parents.empty()) diff.base = tip.parents.front();
  auto commits =
      std::async(std::launch::async, [&git, range = diff.base ? *diff.base + ".." + diff.tip : diff.tip] {
        return gitAnswer(git, {"log", "--format=%H %at", "--no-show-signature", range, "--"}).value_or("");
      });
  if (diff.base) diff.baseAt = headerOf(git, *diff.base).at;
  listFiles(git, diff);
  noteCommits(commits.get(), diff);
  findRenames(git, diff);
  if (diff.base && diff.commits.size() > 1) {
    git.runForItems({"log", "-z", "--format=", "--no-show-signature", "--name-only", "--no-renames",
                     "--diff-filter=D", *diff.base + ".." + diff.tip, "--"},
                    [&diff](std::string_view name) { diff.passingNames.emplace(name); });
    for (const DiffedFile& file : diff.files) diff.passingNames.erase(file.path);
  }
  return diff;
}

}  // namespace tacet
