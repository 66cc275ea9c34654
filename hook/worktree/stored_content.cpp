#include "hook/worktree/stored_content.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "config/text.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxHashedFiles = 2000;
constexpr std::int64_t kMaxHashedBytes = 64 << 20;

/// Git touches an object each time that it is added again, so its birth is asked for first.
std::int64_t birthOf(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return 0;
#if defined(__APPLE__)
  return status.st_birthtimespec.tv_sec * kNanosecondsPerSecond + status.st_birthtimespec.tv_nsec;
#else
#if defined(STATX_BTIME)
  struct statx more {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME, &more) == 0 && (more.stx_mask & STATX_BTIME) != 0)
    return more.stx_btime.tv_sec * kNanosecondsPerSecond + more.stx_btime.tv_nsec;
#endif
  return modifiedNanoseconds(status);
#endif
}

/// Git's line of output for each line of input.
std::vector<std::string> answersTo(const Git& git, const std::vector<std::string>& arguments,
                                   const std::vector<std::string>& questions) {
  std::string input;
  for (const std::string& question : questions) input.append(question).push_back('\n');
  std::string output;
  if (!input.empty()) git.run(arguments, input, [&output](std::string_view part) { output += part; });
  std::vector<std::string> answers;
  for (std::string_view rest = output; !rest.empty();) answers.emplace_back(takeUntil(rest, '\n'));
  if (answers.size() != questions.size()) throw GitError(GapReason::ScanFailed);
  return answers;
}

/// The files whose blob can be told, by blob.
std::multimap<std::string, const ChangedContent*> blobsOf(const Git& git, const Repository& repository,
                                                          const std::vector<ChangedContent>& files) {
  std::multimap<std::string, const ChangedContent*> blobs;
  std::vector<const ChangedContent*> hashed;
  std::vector<std::string> paths;
  std::int64_t room = kMaxHashedBytes;
  for (const ChangedContent& file : files) {
    struct stat status {};
    if (!file.onDisk) {
      blobs.emplace(file.committedBlob, &file);
    } else if (paths.size() < kMaxHashedFiles && file.path.find_first_of("\r\n") == std::string::npos &&
               ::lstat((repository.root() + "/" + file.path).c_str(), &status) == 0 &&
               S_ISREG(status.st_mode) && status.st_size <= room) {
      room -= status.st_size;
      hashed.push_back(&file);
      paths.push_back("./" + file.path);
    }
  }
  const auto ids = answersTo(git, {"hash-object", "--stdin-paths"}, paths);
  for (std::size_t i = 0; i < ids.size(); ++i) blobs.emplace(ids[i], hashed[i]);
  return blobs;
}

}  // namespace

std::map<Digest, StoredContent> findStoredContent(const Git& git, const Repository& repository,
                                                  const std::string& firstHead,
                                                  const std::vector<ChangedContent>& files) {
  const auto blobs = blobsOf(git, repository, files);
  std::vector<std::string> ids;
  ids.reserve(blobs.size());
  for (const auto& [id, file] : blobs) ids.push_back(id);
  std::set<std::string> held;
  for (const std::string& answer : answersTo(git, {"cat-file", "--batch-check=%(objectname)"}, ids)) {
    if (!answer.ends_with(" missing")) held.insert(answer);
  }
  std::map<std::string, std::string> firstTree;
  if (!held.empty() && !firstHead.empty())
    firstTree = git.tree(firstHead, [](const std::string& /*any*/) { return true; });
  std::set<std::string> atHand;
  for (const auto& [path, id] : firstTree) {
    if (held.contains(id)) atHand.insert(id);
  }

  const std::string objects = repository.commonFolder() + "/objects/";
  std::map<Digest, StoredContent> stored;
  for (const auto& [id, file] : blobs) {
    StoredContent& entry = stored[file->content];
    entry.committedInTurn = entry.committedInTurn || id == file->committedBlob;
    if (held.contains(id) && (!atHand.contains(id) || firstTree[file->path] == id))
      entry.since = birthOf(objects + id.substr(0, 2) + "/" + id.substr(2));
  }
  return stored;
}

}  // namespace tacet
