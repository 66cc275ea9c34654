#include "ops/query/lines/file_history.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "config/text.h"
#include "hook/lines/eligibility.h"
#include "ops/query/coverage/commit_diff.h"
#include "ops/query/lines/attribution.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr std::size_t kLargestCommitBytes = 1 << 20;

Timestamp fromGitSeconds(std::string_view seconds) {
  constexpr std::int64_t kLatestSecond = std::int64_t{1} << 40;
  return {std::clamp<std::int64_t>(parseInteger(seconds).value_or(0), 0, kLatestSecond) * 1000};
}

/// Git writes an unusual name as C does a string.
std::string unquotedName(std::string_view name) {
  if (name.size() < 2 || !name.starts_with('"')) return std::string(name);
  constexpr std::string_view kLetters = "abtnvfr";
  name = name.substr(1, name.size() - 2);
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool escaped = name[i] == '\\' && i + 1 < name.size();
    if (escaped) ++i;
    if (const auto letter = kLetters.find(name[i]); escaped && letter != std::string_view::npos) {
      plain += static_cast<char>('\a' + letter);
    } else if (escaped && name[i] >= '0' && name[i] <= '3' && i + 2 < name.size()) {
      plain += static_cast<char>((name[i] - '0') * 64 + (name[i + 1] - '0') * 8 + (name[i + 2] - '0'));
      i += 2;
    } else {
      plain += name[i];
    }
  }
  return plain;
}

void readOriginDetail(std::string_view line, LineOrigin& origin, std::set<std::string>& names) {
  const std::string_view word = takeUntil(line, ' ');
  if (word == "author-time") origin.authoredAt = fromGitSeconds(line);
  if (word == "committer-time") origin.committedAt = fromGitSeconds(line);
  if (word == "boundary") origin.beforeBase = true;
  if (word == "filename") names.insert(unquotedName(line));
  if (word != "previous") return;
  const std::string parent(takeUntil(line, ' '));
  origin.previous = parent + ":" + *names.insert(unquotedName(line)).first;
}

/// For each line: its commit, details of that commit if it is new, and a tab with the text.
GitBlame readPorcelain(std::string_view output) {
  GitBlame blame;
  std::map<std::string_view, std::size_t> places;
  while (!output.empty()) {
    std::string_view line = takeUntil(output, '\n');
    const std::string_view commit = takeUntil(line, ' ');
    const auto [place, isNew] = places.try_emplace(commit, blame.origins.size());
    if (isNew)
      blame.origins.push_back(
          {std::string(commit.find_first_not_of('0') == std::string_view::npos ? "" : commit)});
    while (!output.empty() && !output.starts_with('\t'))
      readOriginDetail(takeUntil(output, '\n'), blame.origins[place->second], blame.names);
    if (output.empty()) break;
    blame.lines.emplace_back(takeUntil(output, '\n').substr(1));
    blame.originOf.push_back(place->second);
  }
  return blame;
}

std::optional<Timestamp> whenStored(const LineOrigin& origin, const std::string& objects) {
  struct stat status {};
  if (origin.commit.size() < 2 ||
      ::stat((objects + origin.commit.substr(0, 2) + "/" + origin.commit.substr(2)).c_str(), &status) != 0)
    return std::nullopt;
  return Timestamp{modifiedNanoseconds(status) / 1'000'000};
}

/// Git keeps whole seconds. In the clone where a commit was made, its file may tell more.
Timestamp momentAfter(const LineOrigin& origin) {
  constexpr std::int64_t kFileClockLagMs = 10;
  const Timestamp nextSecond{origin.committedAt.ms + 1000};
  const Timestamp written = origin.storedAt.value_or(origin.committedAt);
  return written > origin.committedAt ? std::min(nextSecond, {written.ms + kFileClockLagMs}) : nextSecond;
}

GitBlame uncommitted(std::string_view content) {
  const Timestamp now = Timestamp::now();
  GitBlame blame{.origins = {{.authoredAt = now, .committedAt = now, .madeBy = {now.ms + 1}}}};
  while (!content.empty()) blame.lines.emplace_back(takeUntil(content, '\n'));
  blame.originOf.resize(blame.lines.size());
  return blame;
}

}  // namespace

GitBlame blameWithGit(const Git& git, const Repository& repository, const LineQuestion& question) {
  const auto& [path, revision, base] = question;
  std::vector<std::string> arguments{
      "blame", "-w", "--porcelain", "--root", "--no-textconv", "--no-ignore-revs-file"};
  if (base) arguments.push_back("^" + *base);
  if (revision) arguments.push_back(*revision);
  arguments.insert(arguments.end(), {"--", path});
  std::string output;
  try {
    git.run(arguments, "", [&output](std::string_view chunk) { output += chunk; });
    GitBlame blame = readPorcelain(output);
    const std::string objects = repository.commonFolder() + "/objects/";
    for (LineOrigin& origin : blame.origins) {
      origin.storedAt = whenStored(origin, objects);
      origin.madeBy = momentAfter(origin);
    }
    return blame;
  } catch (const GitError& error) {
    if (error.reason() == GapReason::ScanTimedOut || !gitAnswer(git, {"rev-parse", "--git-dir"})) throw;
    const bool committed =
        gitAnswer(git, {"cat-file", "-t", revision.value_or("HEAD") + ":" + path}) == "blob";
    const std::string absolute = repository.root() + "/" + path;
    std::error_code absent;
    const bool onDisk = !revision && std::filesystem::is_regular_file(absolute, absent);
    if (onDisk && !committed) return uncommitted(readFile(absolute).value_or(""));
    if (committed && (revision || onDisk)) throw;
    throw usageError(revision ? "that commit has no file " + nameAsUtf8(path)
                              : nameAsUtf8(path) +
                                    " is no file in the worktree; --rev names a commit that has it");
  }
}

std::vector<CommittedVersion> committedVersions(const Git& git, const LineQuestion& question,
                                                std::optional<Timestamp> since, Renames renames) {
  std::vector<std::string> arguments{"--literal-pathspecs",
                                     "log",
                                     "-100",
                                     renames == Renames::Followed ? "--follow" : "--no-follow",
                                     "--full-history",
                                     "--no-merges",
                                     "--root",
                                     "--raw",
                                     "--no-abbrev",
                                     "--no-color",
                                     "--no-show-signature",
                                     "--format=%H %ct"};
  if (since) arguments.push_back("--since=" + since->text());
  arguments.insert(arguments.end(), {question.revision.value_or("HEAD"), "--", question.path});
  const std::string output = gitAnswer(git, arguments).value_or("");
  std::vector<CommittedVersion> versions;
  std::vector<std::string> blobs;
  for (const std::string_view line : split(output, '\n')) {
    const auto words = split(line, ' ');
    if (line.starts_with(':') && words.size() > 3 && !blobs.empty()) {
      blobs.back() = words[3];
    } else if (words.size() == 2) {
      versions.push_back({std::string(words[0]), fromGitSeconds(words[1])});
      blobs.emplace_back();
    }
  }
  const auto hashes = git.hashBlobs({blobs.begin(), blobs.end()});
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    if (const auto hash = hashes.find(blobs[i]); hash != hashes.end()) versions[i].content = hash->second;
  }
  return versions;
}

std::map<std::string, std::string> deletedBy(const Git& git, const std::string& commit) {
  std::map<std::string, std::string> blobs;
  std::string blob;  // From ":mode mode blob blob letter", which the path follows.
  git.runForItems(
      {"diff-tree", "-r", "-z", "--raw", "--no-commit-id", "--no-renames", "--diff-filter=D", commit, "--"},
      [&](std::string_view item) {
        if (blob.empty()) {
          blob = split(item, ' ').at(2);
        } else {
          blobs.emplace(item, std::exchange(blob, {}));
        }
      });
  return blobs;
}

std::vector<Hash> contentsOnOtherBranches(const Git& git, const LineQuestion& question,
                                          const LineOrigin& origin) {
  const std::string since = "--since=" + origin.authoredAt.text();
  const std::string commits =
      gitAnswer(git, {"--literal-pathspecs", "rev-list", "-20", "--branches", "--remotes", since,
                      "^" + question.revision.value_or("HEAD"), "--", question.path})
          .value_or("");
  if (commits.empty()) return {};
  std::vector<std::string> arguments{
      "log", "--topo-order", "--reverse", "--format=%at %H %P", "--no-show-signature", since};
  for (const std::string_view commit : split(commits, '\n')) arguments.emplace_back(commit);
  arguments.emplace_back("--");
  const std::string graph = gitAnswer(git, arguments).value_or("");
  // A rebase, an amendment and a squash all keep the author's date. Parents come before their children.
  std::set<std::string_view> withOrigin;
  for (std::string_view line : split(graph, '\n')) {
    const bool isOrigin = fromGitSeconds(takeUntil(line, ' ')) == origin.authoredAt;
    const std::string_view commit = takeUntil(line, ' ');
    const auto hasOrigin = [&withOrigin](std::string_view parent) { return withOrigin.contains(parent); };
    if (isOrigin || std::ranges::any_of(split(line, ' '), hasOrigin)) withOrigin.insert(commit);
  }
  std::vector<std::string> files;
  for (const std::string_view commit : split(commits, '\n')) {
    if (!withOrigin.contains(commit)) files.push_back(std::string(commit) + ":" + question.path);
  }
  std::vector<Hash> contents;
  git.readObjects(
      files, kMaxFingerprintedBytes,
      [&contents](std::size_t /*number*/, std::string_view content) { contents.push_back(sha256(content)); });
  return contents;
}

std::vector<Timestamp> parentTimes(const Git& git, const std::vector<LineOrigin>& origins) {
  std::vector<std::string> parents;
  parents.reserve(origins.size());
  for (const LineOrigin& origin : origins)
    parents.push_back(origin.commit.empty() ? "HEAD" : origin.commit + "^");
  std::vector<Timestamp> times(origins.size());
  git.readObjects(parents, kLargestCommitBytes, [&times](std::size_t number, std::string_view commit) {
    commit.remove_prefix(std::min(commit.size(), commit.find("\ncommitter ") + 1));
    const auto words = split(takeUntil(commit, '\n'), ' ');
    if (words.size() > 2) times[number] = fromGitSeconds(words[words.size() - 2]);
  });
  return times;
}

}  // namespace tacet
