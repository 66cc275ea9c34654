#include "hook/worktree/git.h"

#include <utility>

#include "config/settings.h"
#include "config/text.h"
#include "hook/process.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxDirtyPaths = 200'000;
constexpr std::string_view kSubmoduleMode = "160000";

std::string objectId(std::string_view hex) {
  return std::string(hex.find_first_not_of('0') == std::string_view::npos ? "" : hex);
}

/// Removes the first `count` space-separated fields. What is left is a path, which may hold spaces.
std::vector<std::string_view> takeFields(std::string_view& item, std::size_t count) {
  std::vector<std::string_view> fields(count);
  for (auto& field : fields) field = takeUntil(item, ' ');
  return fields;
}

void addStatusItem(std::string_view item, GitStatus& status) {
  constexpr std::string_view kHead = "# branch.oid ";
  if (item.starts_with(kHead) && !item.ends_with("(initial)")) status.head = item.substr(kHead.size());
  if (item.starts_with("? ")) {
    (item.ends_with('/') ? status.nested : status.dirty).try_emplace(std::string(item.substr(2)));
  } else if (const bool unmerged = item.starts_with("u "); unmerged || item.starts_with("1 ")) {
    const auto fields = takeFields(item, unmerged ? 10 : 8);
    if (fields[2].starts_with('S')) {
      status.nested[std::string(item) + "/"] = fields[2];
    } else {
      status.dirty[std::string(item)] = objectId(fields[unmerged ? 8 : 6]);
    }
  }
  if (status.dirty.size() > kMaxDirtyPaths) throw GitError(GapReason::ScanTooManyFiles);
}

/// Follows `git cat-file --batch`: a line "<id> <type> <size>", that many bytes and a newline.
class BlobStream {
 public:
  struct Piece {
    std::size_t number;  ///< Of the object, among those that were asked for.
    std::size_t size;    ///< Of all of it.
    std::string_view bytes;
    bool last;
  };

  explicit BlobStream(std::function<void(const Piece&)> visit) : visit_(std::move(visit)) {}

  void add(std::string_view chunk) {
    while (!chunk.empty()) {
      if (left_ == 0) {
        const bool complete = contains(chunk, "\n");
        header_ += takeUntil(chunk, '\n');
        if (complete) startBlob();
        continue;
      }
      const auto part = chunk.substr(0, left_);
      chunk.remove_prefix(part.size());
      left_ -= part.size();
      visit_({headers_ - 1, size_, left_ == 0 ? part.substr(0, part.size() - 1) : part, left_ == 0});
    }
  }

 private:
  /// The line for an object that is not there ends in a word.
  void startBlob() {
    left_ = static_cast<std::size_t>(parseInteger(header_.substr(header_.rfind(' ') + 1)).value_or(-1) + 1);
    size_ = left_ - 1;
    ++headers_;
    header_.clear();
  }

  std::function<void(const Piece&)> visit_;
  std::string header_;
  std::size_t headers_ = 0;
  std::size_t size_ = 0;
  std::size_t left_ = 0;
};

void streamObjects(const Git& git, const std::vector<std::string>& names, BlobStream stream) {
  std::string input;
  for (const std::string& name : names) input.append(contains(name, "\n") ? "" : name).push_back('\n');
  if (!input.empty())
    git.run({"cat-file", "--batch"}, input, [&stream](std::string_view chunk) { stream.add(chunk); });
}

/// Of the settings that the environment gives git, only its trust in another user's checkout is passed on.
void passOnTrust(std::vector<std::string>& arguments) {
  constexpr std::int64_t kMostSettings = 256;
  const auto count = parseInteger(processVariable("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  for (std::int64_t i = 0; i < std::min(count, kMostSettings); ++i) {
    const std::string key = processVariable("GIT_CONFIG_KEY_" + std::to_string(i)).value_or("");
    if (lowercased(key) != "safe.directory") continue;
    arguments.emplace_back("-c");
    arguments.push_back(key + "=" + processVariable("GIT_CONFIG_VALUE_" + std::to_string(i)).value_or(""));
  }
}

}  // namespace

void Git::run(const std::vector<std::string>& arguments, std::string_view input,
              const Output& onOutput) const {
  ProgramCall call{
      {"git", "--no-optional-locks", "-C", root_, "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"},
      inheritedVariables({"PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
                          "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "SUDO_UID", "TMPDIR"})};
  passOnTrust(call.arguments);
  call.arguments.insert(call.arguments.end(), arguments.begin(), arguments.end());
  call.environment.emplace_back("GIT_NO_LAZY_FETCH=1");
  const auto status = runProgram(call, input, onOutput, deadline_);
  if (status != 0) throw GitError(status ? GapReason::ScanFailed : GapReason::ScanTimedOut);
}

void Git::runForItems(const std::vector<std::string>& arguments, const Output& onItem) const {
  std::string pending;
  run(arguments, "", [&](std::string_view chunk) {
    pending += chunk;
    std::string_view whole = std::string_view(pending).substr(0, pending.rfind('\0') + 1);
    const std::size_t used = whole.size();
    while (!whole.empty()) onItem(takeUntil(whole, '\0'));
    pending.erase(0, used);
  });
}

GitStatus Git::status() const {
  GitStatus status;
  runForItems({"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
               "--untracked-files=all", "--ignore-submodules=none"},
              [&status](std::string_view item) { addStatusItem(item, status); });
  return status;
}

std::vector<OverlookedFile> Git::overlookedFiles() const {
  std::vector<OverlookedFile> files;
  // A tag, in lower case if the file is assumed unchanged, the mode, the blob and the stage; then the path.
  runForItems({"ls-files", "-z", "-v", "--stage"}, [&files](std::string_view item) {
    if (item.empty() || !contains("Ssh", item.substr(0, 1))) return;
    const auto fields = takeFields(item, 3);
    takeUntil(item, '\t');
    if (fields[1] != kSubmoduleMode)
      files.push_back({std::string(item), objectId(fields[2]), fields[0] != "h"});
  });
  return files;
}

std::vector<ReflogEntry> Git::reflog(std::size_t most) const {
  std::vector<ReflogEntry> entries;
  runForItems({"log", "--walk-reflogs", "-z", "--no-show-signature", "--date=unix", "--format=%H %gd %gs",
               "--max-count=" + std::to_string(most), "HEAD", "--"},
              [&entries](std::string_view item) {
                const std::string line(item);
                const auto fields = takeFields(item, 2);
                entries.push_back({std::string(fields[0]), line, std::string(item)});
              });
  return entries;
}

std::vector<BlobChange> Git::changesIn(const std::string& commit, const std::string& base) const {
  std::vector<std::string> arguments{"diff-tree", "-r", "-z",           "--raw",
                                     "--root",    "-c", "--no-renames", "--no-commit-id"};
  if (!base.empty()) arguments.push_back(base);
  arguments.push_back(commit);
  // Items alternate: a colon for each parent, the modes, the blobs and a status; then the path.
  std::vector<BlobChange> changes;
  std::string summary;
  runForItems(arguments, [&](std::string_view item) {
    if (summary.empty()) {
      summary = item;
      return;
    }
    const std::size_t parents = std::min(summary.find_first_not_of(':'), summary.size());
    std::string_view rest = std::string_view(summary).substr(parents);
    const auto fields = takeFields(rest, 2 * parents + 2);
    if (fields[0] != kSubmoduleMode && fields[parents] != kSubmoduleMode) {
      changes.push_back({std::string(item), objectId(fields[parents + 1]), objectId(fields.back())});
    }
    summary.clear();
  });
  return changes;
}

std::map<std::string, std::string> Git::tree(const std::string& revision,
                                             const std::function<bool(const std::string&)>& wanted) const {
  std::map<std::string, std::string> blobs;
  runForItems({"ls-tree", "-r", "-z", revision}, [&](std::string_view item) {
    const auto type = takeFields(item, 2)[1];
    const auto id = takeUntil(item, '\t');
    if (const std::string path(item); type == "blob" && wanted(path)) blobs[path] = id;
  });
  return blobs;
}

std::map<std::string, Hash> Git::hashBlobs(const std::set<std::string>& blobs) const {
  const std::vector<std::string> ids(blobs.upper_bound(""), blobs.end());
  std::map<std::string, Hash> hashes;
  Sha256 hasher;
  streamObjects(*this, ids, BlobStream([&](const BlobStream::Piece& piece) {
    hasher.add(piece.bytes);
    if (piece.last) hashes[ids.at(piece.number)] = std::exchange(hasher, {}).finish();
  }));
  return hashes;
}

void Git::readObjects(const std::vector<std::string>& names, std::size_t mostBytes,
                      const std::function<void(std::size_t, std::string_view)>& visit) const {
  std::string content;
  streamObjects(*this, names, BlobStream([&](const BlobStream::Piece& piece) {
    if (piece.size > mostBytes || piece.number >= names.size()) return;
    content += piece.bytes;
    if (piece.last) visit(piece.number, std::exchange(content, {}));
  }));
}

void Git::listFiles(Listing listing, const std::function<void(std::string_view)>& visit) const {
  runForItems({"ls-files", "-z", listing == Listing::Tracked ? "--cached" : "--others"}, visit);
}

}  // namespace tacet
