#include "ops/clients/codex/rollout_files.h"

#include <algorithm>
#include <utility>

#include "config/text.h"
#include "hook/clients/table.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet::codex {
namespace {

bool isRolloutOf(const std::string& path, const std::string& sessionId) {
  return path.ends_with("-" + sessionId + ".jsonl") || path.ends_with("/" + sessionId + ".jsonl");
}

bool declaresSession(const std::string& path, const std::string& sessionId) {
  if (!path.ends_with(".jsonl") || !isRegularFile(path) || !isReadable(path)) return false;
  const auto sources = recogniseRollout(path);
  return !sources.empty() && sources.front().sessionId == sessionId;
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
  for (const std::string& name : listFolder(beside)) renamed.push_back(beside + "/" + name);
  for (const std::string& root : roots) {
    for (std::string& file : isFolder(root) ? transcriptFilesUnder(root) : std::vector{root}) {
      if (isRolloutOf(file, fork.parentId)) return file;
      if (!lastPartOf(file).starts_with("rollout-")) renamed.push_back(std::move(file));
    }
  }
  for (const std::string& file : renamed) {
    if (file != fork.path && declaresSession(file, fork.parentId)) return file;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> codexRoots(const Settings& settings) {
  const std::string home = kCodex.folder(settings.codexRoot);
  if (home.empty()) return {};
  std::vector<std::string> roots{home + "/sessions", home + "/archived_sessions"};
  return settings.codexRoot.empty() || std::ranges::any_of(roots, isFolder) ? roots : std::vector{home};
}

/// A subagent's rollout has a name of its own, and is among those begun since the session's.
std::vector<std::string> rolloutsOf(const std::string& root, const std::string& sessionId) {
  std::vector<std::string> files;
  if (!collectBackTo(root, sessionId, files)) return {};
  std::erase_if(files, [&sessionId](const std::string& file) {
    return !isRolloutOf(file, sessionId) && !declaresSession(file, sessionId);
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
  decoder.readFile();
  return std::move(decoder.history);
}

}  // namespace tacet::codex
