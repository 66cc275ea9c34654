#include "ops/clients/discovery.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "config/text.h"
#include "hook/clients/met_folders.h"
#include "ops/clients/table.h"
#include "ops/text/wording.h"
#include "ops/transcript/database.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "ops/transcript/transcript_file.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::string_view kForm = "UTF-8 with one JSON object on each line and lines that end in LF or CRLF";

/// Unlike a file of another kind, or one whose first line is still being written.
bool isDamaged(const std::string& path) {
  if (!uncompressedName(path).ends_with(".jsonl")) return false;
  std::string head(64, '\0');
  head.resize(TranscriptFile(path).readInto(head.data(), head.size()));
  const auto start = trimmed(withoutBom(head));
  bool damaged = !start.empty() && !start.starts_with('{');
  if (damaged) probeLines(path, [&damaged](Node /*line*/) { return damaged = false; });
  return damaged;
}

bool namesADatabase(std::string_view fileName) {
  return std::ranges::any_of(kAdapters, [fileName](const Adapter* adapter) {
    return adapter->namesItsDatabase != nullptr && adapter->namesItsDatabase(fileName);
  });
}

/// For a file in a client's folder that no adapter knows.
void refuseIfDamaged(const std::string& path, Count bytes) {
  if (isDamaged(path)) throw Error("cannot read " + path + ": it is not " + std::string(kForm));
  if (bytes > 0 && namesADatabase(lastPartOf(path)) && !ForeignDatabase::isOne(path))
    throw Error("cannot read " + path + ": it is not an SQLite database", Error::Failure::Damage);
}

std::vector<std::string> rootsOf(const Adapter& adapter, const Settings& settings) {
  std::vector<std::string> roots = adapter.roots(settings);
  for (const std::string& folder : accountFolders(settings, adapter.runtime)) {
    for (std::string& root : adapter.rootsIn(folder)) {
      if (std::ranges::count(roots, root) == 0) roots.push_back(std::move(root));
    }
  }
  return roots;
}

class Finder {
 public:
  explicit Finder(const Settings& settings) {
    for (const Adapter* adapter : kAdapters) {
      for (const std::string& root : rootsOf(*adapter, settings)) {
        roots_.emplace_back(root, adapter);
        found_.roots.push_back(root);
      }
    }
  }

  void addRoots() {
    for (const auto& entry : roots_) addPath(entry.first);
  }

  void addNamed(const std::string& path) {
    if (!pathExists(path))
      throw Error("cannot read " + path + ": there is no such file or folder", Error::Failure::Io);
    const std::size_t problems = found_.problems.size();
    found_.roots.push_back(path);
    if (addPath(path) == 0 && found_.problems.size() == problems) {
      if (isRegularFile(path) && std::filesystem::is_empty(path)) throw Error(path + " is empty");
      throw Error(path + (isFolder(path) ? " holds no" : " is not a") + " transcript of " +
                  titlesOf(kAdapters) + ": an SQLite database, or " + std::string(kForm));
    }
    if (const auto folder = subagentFolders_.extract(path)) addPath(folder.mapped());
  }

  void addAround(const std::vector<std::string>& roots) {
    const auto add = [this](const std::string& file) {
      const Adapter* owner = ownerOf(file);
      const bool mayBeCopied = owner == nullptr || owner->copiesUnmarked;
      if (mayBeCopied && file.ends_with(".jsonl") && !contains(file, "/subagents/")) addFile(file);
    };
    std::set<std::string> beside;
    for (const std::string& root : roots) {
      std::ranges::for_each(transcriptFilesUnder(root), add);
      if (isRegularFile(root)) beside.insert(contains(root, "/") ? parentOf(root) : ".");
    }
    for (const std::string& folder : beside) {
      if (!isReadable(folder)) continue;
      for (const std::string& name : listFolder(folder)) add(folder + "/" + name);
    }
  }

  void addSession(Runtime runtime, const std::string& sessionId) {
    for (const auto& [root, adapter] : roots_) {
      if (adapter->runtime != runtime || adapter->filesOf == nullptr || !pathExists(root)) continue;
      for (const std::string& file : adapter->filesOf(root, sessionId)) addFile(file, sessionId);
    }
  }

  Discovery take() {
    for (auto& [key, transcript] : sessions_) {
      if (!std::ranges::all_of(transcript.sources, &Source::spare)) {
        std::erase_if(transcript.sources, [](const Source& source) { return source.spare; });
      }
      std::ranges::stable_sort(transcript.sources, {}, [](const Source& source) {
        return std::pair(!source.agentId.empty(), source.startedAt);
      });
      found_.transcripts.push_back(std::move(transcript));
    }
    std::ranges::stable_sort(found_.transcripts, {}, [](const Transcript& transcript) {
      return std::pair(transcript.main().startedAt, transcript.main().modifiedAt);
    });
    return std::move(found_);
  }

 private:
  /// Returns how many of its files are transcripts.
  std::size_t addPath(const std::string& path) {
    if (!isFolder(path)) return addFile(path) ? 1 : 0;
    return std::ranges::count_if(
        transcriptFilesUnder(path, &found_.problems, namesADatabase),
        [this](const std::string& file) { return mayBeATranscript(file) && addFile(file); });
  }

  /// An agent can keep files of its own in its client's folder.
  bool mayBeATranscript(const std::string& path) const {
    const Adapter* owner = ownerOf(path);
    return owner == nullptr || owner->mayBeItsOwn == nullptr || owner->mayBeItsOwn(path);
  }

  void addSource(Source source, const struct stat& file) {
    if (source.bytes == 0) source.bytes = file.st_size;
    if (source.modifiedAt.ms == 0) source.modifiedAt = {Count{file.st_mtime} * 1000 + 999};
    if (source.startedAt.ms == 0) source.startedAt = {Count{file.st_mtime} * 1000};
    if (!source.subagentFolder.empty()) subagentFolders_[source.path] = source.subagentFolder;
    sessions_[source.sessionId].sources.push_back(std::move(source));
  }

  bool addFile(const std::string& path, const std::string& sessionId = {}) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
    // A rollout is in both forms while it is compressed, or unpacked to be resumed.
    if (const std::string plain(uncompressedName(path)); plain != path && isRegularFile(plain)) {
      return addFile(plain, sessionId);
    }
    const auto [seen, isNew] = seen_.try_emplace({status.st_dev, status.st_ino}, false);
    if (!isNew) return seen->second;
    // A database in use has its latest writes in a file beside it.
    if (struct stat log{}; path.ends_with(".db") && ::stat((path + "-wal").c_str(), &log) == 0) {
      status.st_mtime = std::max(status.st_mtime, log.st_mtime);
    }
    try {
      for (const Adapter* adapter : adaptersFor(path)) {
        const bool oneOfMany = !sessionId.empty() && adapter->threadsOf != nullptr;
        for (Source& source : oneOfMany ? adapter->threadsOf(path, sessionId) : adapter->recognise(path)) {
          source.adapter = adapter;
          source.path = path;
          if (!sessionId.empty()) source.sessionId = sessionId;
          addSource(std::move(source), status);
          seen->second = true;
        }
        if (seen->second || oneOfMany) break;
      }
      if (!seen->second && ownerOf(path) != nullptr) refuseIfDamaged(path, status.st_size);
    } catch (const Error& error) {
      found_.problems.emplace_back(error.what());
    }
    return seen->second;
  }

  /// The adapter whose root holds the file, or null.
  const Adapter* ownerOf(const std::string& path) const {
    const Adapter* owner = nullptr;
    for (const auto& [root, adapter] : roots_) {
      if (path == root || path.starts_with(root + "/")) owner = adapter;
    }
    return owner;
  }

  /// The file's owner is asked first.
  std::array<const Adapter*, kAdapters.size()> adaptersFor(const std::string& path) const {
    auto adapters = kAdapters;
    if (const Adapter* owner = ownerOf(path)) std::swap(adapters[0], *std::ranges::find(adapters, owner));
    return adapters;
  }

  std::vector<std::pair<std::string, const Adapter*>> roots_;
  std::map<std::pair<dev_t, ino_t>, bool> seen_;
  std::map<std::string, Transcript> sessions_;
  std::map<std::string, std::string> subagentFolders_;  ///< By the path of their session's file.
  Discovery found_;
};

}  // namespace

Timestamp Transcript::modifiedAt() const {
  return std::ranges::max_element(sources, {}, &Source::modifiedAt)->modifiedAt;
}

std::vector<std::string> accountFolders(const Settings& settings, Runtime runtime) {
  const auto* row = std::ranges::find(kAdapters, runtime, &Adapter::runtime);
  if (row == kAdapters.end() || (*row)->rootsIn == nullptr) return {};
  if ((*row)->rootSetting != nullptr && !(settings.*(*row)->rootSetting).empty()) return {};
  std::vector<std::string> folders = metClientFolders(settings.dir, runtime);
  std::erase_if(folders, [row](const std::string& folder) {
    return std::ranges::none_of((*row)->rootsIn(folder), isFolder);
  });
  return folders;
}

Discovery discover(const Settings& settings, const std::vector<std::string>& paths) {
  Finder finder(settings);
  if (paths.empty()) finder.addRoots();
  for (const std::string& path : paths) finder.addNamed(path);
  return finder.take();
}

Discovery discoverSession(const Settings& settings, Runtime runtime, const std::string& sessionId) {
  Finder finder(settings);
  finder.addSession(runtime, sessionId);
  return finder.take();
}

Discovery discoverAround(const Settings& settings, const std::vector<std::string>& roots) {
  Finder finder(settings);
  finder.addAround(roots);
  return finder.take();
}

void separateThreads(Transcript& transcript) {
  std::vector<Source> subagents;
  for (Source& source : transcript.sources) {
    if (!source.mixed) continue;
    std::set<std::string> met;
    source.adapter->read(source, {}, [&](const TranscriptEvent& event) {
      if (event.agentId.empty() || !met.emplace(event.agentId).second) return;
      Source& own = subagents.emplace_back(source);
      own.mixed = false;
      own.agentId = event.agentId;
      own.startedAt = event.at;
    });
    source.mixed = false;
  }
  std::ranges::move(subagents, std::back_inserter(transcript.sources));
}

std::vector<std::string> warningsOf(const Source& source, const ReadResult& result) {
  std::vector<std::string> warnings;
  if (result.badLines > 0) {
    std::string text = source.path + ": skipped " + counted(result.badLines, "bad line");
    const char* separator = ": line ";
    for (const Count line : result.firstBadLines)
      text += std::exchange(separator, ", ") + std::to_string(line);
    warnings.push_back(text + (result.badLines > std::ssize(result.firstBadLines) ? " and more" : ""));
  }
  if (result.firstBadTime > 0) {
    warnings.push_back(
        source.path + ": the timestamp of line " + std::to_string(result.firstBadTime) +
        " is not RFC 3339, YYYY-MM-DD HH:MM:SS or seconds since 1970; such lines take the time of "
        "the line before, or of the file");
  }
  if (result.forkUnresolved) {
    warnings.push_back(source.path + ": unresolved fork: its parent " + source.parentId +
                       " was not found, so the history that it copied counts as its own");
  }
  return warnings;
}

}  // namespace tacet
