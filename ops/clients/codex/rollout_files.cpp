#include "ops/clients/codex/rollout_files.h"

#include <algorithm>
#include <utility>

#include "config/text.h"
#include "hook/clients/table.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "ops/transcript/transcript_file.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet::codex {
namespace {

bool isRolloutOf(const std::string& path, const std::string& sessionId) {
  const auto name = uncompressedName(path);
  return name.ends_with("-" + sessionId + ".jsonl") || name.ends_with("/" + sessionId + ".jsonl");
}

/// Blank if it is none or cannot be read, since another session's file is no trouble of this one's.
Source declaredIn(const std::string& path) {
  if (!uncompressedName(path).ends_with(".jsonl") || !isRegularFile(path)) return {};
  try {
    const auto sources = recogniseRollout(path);
    return sources.empty() ? Source() : sources.front();
  } catch (const Error&) {
    return {};
  }
}

/// A spawned thread may or may not begin with its parent's history, and its first line does not say which. It
/// does not if its first count of tokens is in its own name.
bool mayReplay(const std::string& path, std::string_view thread) {
  bool may = false;
  probeLines(path, [&](Node line) {
    const Node payload = line["payload"];
    if (line["type"].text() != "token_usage_record" && !payload["info"].isObject()) return true;
    may = payload["thread_id"].text() != thread;
    return false;
  });
  return may;
}

/// Newest first through the date folders, so that a live session is found at once however many there are.
/// Returns whether it was, and so is the last of `files`.
bool collectBackTo(const std::string& folder, const std::string& sessionId, std::vector<std::string>& files) {
  const auto names = listFolder(folder);
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    const std::string path = folder + "/" + *name;
    if (parseInteger(*name) && isFolder(path)) {
      if (collectBackTo(path, sessionId, files)) return true;
    } else if (isRolloutOf(files.emplace_back(path), sessionId)) {
      return true;
    }
  }
  return false;
}

class HistoryDecoder final : public LineDecoder {
 public:
  using LineDecoder::LineDecoder;
  ParentHistory history;

 private:
  void decode(Node line) override {
    const Node payload = line["payload"];
    for (const Node total : {payload["info"]["total_token_usage"], payload["thread_token_usage"]}) {
      if (total.isObject()) history.totals.insert(counterKey(codexCounts(total)));
    }
    for (const Node id : {payload["call_id"], payload["item"]["id"]}) {
      if (id.isString()) history.calls.emplace(id.text());
    }
    if (line["type"].text() == "compacted") ++history.compactions;
  }

  bool atRest() const override { return false; }
};

std::optional<std::string> findParent(const Source& fork, std::vector<std::string> roots) {
  const std::string beside = contains(fork.path, "/") ? parentOf(fork.path) : ".";
  for (const char* name : {"/sessions/", "/archived_sessions/"}) {
    if (const auto at = fork.path.rfind(name); at != std::string::npos) {
      roots.insert(roots.begin(),
                   {fork.path.substr(0, at) + "/sessions", fork.path.substr(0, at) + "/archived_sessions"});
    }
  }
  std::vector<std::string> renamed;
  for (const std::string& name : listFolder(beside)) {
    if (isRolloutOf(renamed.emplace_back(beside + "/" + name), fork.parentId)) return renamed.back();
  }
  for (const std::string& root : roots) {
    for (std::string& file : isFolder(root) ? transcriptFilesUnder(root) : std::vector{root}) {
      if (isRolloutOf(file, fork.parentId)) return file;
      if (!lastPartOf(file).starts_with("rollout-")) renamed.push_back(std::move(file));
    }
  }
  for (const std::string& file : renamed) {
    const Source other = declaredIn(file);
    if (file != fork.path && (other.agentId.empty() ? other.sessionId : other.agentId) == fork.parentId)
      return file;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> rootsIn(const std::string& home) {
  return {home + "/sessions", home + "/archived_sessions"};
}

std::vector<std::string> codexRoots(const Settings& settings) {
  const std::string home = kCodex.folder(settings.codexRoot);
  if (home.empty()) return {};
  std::vector<std::string> roots = rootsIn(home);
  return settings.codexRoot.empty() || std::ranges::any_of(roots, isFolder) ? roots : std::vector{home};
}

/// A subagent's rollout has a name of its own, and is among those begun since the session's.
std::vector<std::string> rolloutsOf(const std::string& root, const std::string& sessionId) {
  std::vector<std::string> files;
  if (!collectBackTo(root, sessionId, files)) return {};
  std::erase_if(files, [&sessionId](const std::string& file) {
    return !isRolloutOf(file, sessionId) && declaredIn(file).sessionId != sessionId;
  });
  return files;
}

std::vector<Source> recogniseRollout(const std::string& path) {
  std::vector<Source> sources;
  probeLines(path, [&](Node line) {
    const auto type = line["type"].text();
    const Node meta = line["payload"];
    if (!meta.isObject()) return !line["sessionId"].given() && !line["role"].given();
    if (type != "session_meta" && type != "response_item" && type != "event_msg") return true;
    Source& source = sources.emplace_back();
    source.startedAt = readTime(line["timestamp"]).value_or(Timestamp{});
    const std::string stem = stemOf(path);
    const std::size_t prefix = std::string_view("rollout-2026-12-25T16-42-08-").size();
    source.sessionId = stem.starts_with("rollout-") && stem.size() > prefix ? stem.substr(prefix) : stem;
    if (type != "session_meta") return false;
    if (!meta["id"].text().empty()) source.sessionId = meta["id"].text();
    source.cwd = meta["cwd"].text();
    source.branch = meta["git"]["branch"].text();
    source.parentId = meta["forked_from_id"].text();
    const auto spawner = meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"].text();
    if (source.parentId.empty() && !spawner.empty() && mayReplay(path, source.sessionId))
      source.parentId = spawner;
    source.copiesParent = !source.parentId.empty() && !meta["history_base"].given();
    const auto owner = meta["session_id"].text();
    if (meta["source"]["subagent"].given() && !owner.empty() && owner != source.sessionId) {
      source.agentId = std::exchange(source.sessionId, owner);
    }
    return false;
  });
  return sources;
}

UsageCounts codexCounts(Node usage) {
  const Count all = readCount(usage["input_tokens"]);
  const Count read = std::min(all, readCount(usage["cached_input_tokens"]));
  const Count written = std::min(all - read, readCount(usage["cache_write_input_tokens"]));
  return {all - read - written, written, read, readCount(usage["output_tokens"])};
}

std::string counterKey(const UsageCounts& total) {
  return std::to_string(total.depth()) + "-" + std::to_string(total.cacheRead) + "-" +
         std::to_string(total.output);
}

std::optional<ParentHistory> findParentHistory(const Source& fork, const std::vector<std::string>& roots) {
  const auto path = findParent(fork, roots);
  if (!path) return std::nullopt;
  const Source parent{.path = *path};
  const ReadRequest request{.wanted = Wanted::Usage};
  const EventSink none;
  HistoryDecoder decoder(parent, request, none);
  try {
    decoder.readFile();
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::move(decoder.history);
}

}  // namespace tacet::codex
