#include "ops/clients/transcript_search.h"

#include <algorithm>

#include "config/joining.h"
#include "config/text.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"
#include "ops/transcript/plain_text.h"
#include "ops/transcript/transcript_file.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::size_t kHitWidth = 160;

Transcript chooseSession(std::vector<Transcript> all, const std::string& name,
                         const std::vector<std::string>& problems) {
  if (name == "last" && !all.empty()) return *std::ranges::max_element(all, {}, &Transcript::modifiedAt);
  if (const auto exact = std::ranges::find(all, name, &Transcript::sessionId); exact != all.end())
    return *exact;
  std::erase_if(
      all, [&name](const Transcript& each) { return name.empty() || !each.sessionId().starts_with(name); });
  if (all.empty()) {
    throw Error(
        "no file or transcript matches " + name + "; " +
        (problems.empty() ? "the client may have deleted it, or keep it elsewhere" : joined(problems, "; ")));
  }
  if (all.size() == 1) return all.front();
  throw usageError(std::to_string(all.size()) + " sessions start with " + name + ", such as " +
                   all[0].sessionId() + " and " + all[1].sessionId() + "; give more of the id");
}

}  // namespace

Discovery findTranscripts(const Settings& settings, const std::string& name) {
  if (pathExists(name) || name.starts_with('/') || name.starts_with('.') ||
      uncompressedName(name).ends_with(".jsonl")) {
    Discovery found = discover(settings, {name});
    std::ranges::for_each(found.transcripts, separateThreads);
    return found;
  }
  std::string_view agent = name;
  const std::string session(takeUntil(agent, '/'));
  Discovery found = discover(settings);
  Transcript chosen = chooseSession(std::move(found.transcripts), session, found.problems);
  separateThreads(chosen);
  std::erase_if(chosen.sources, [agent](const Source& source) { return !source.agentId.starts_with(agent); });
  if (chosen.sources.empty()) throw Error(session + " has no subagent " + std::string(agent));
  return {.transcripts = {std::move(chosen)}, .roots = std::move(found.roots)};
}

std::string threadName(const Source& source) {
  return source.sessionId + (source.agentId.empty() ? "" : "/" + source.agentId);
}

SearchResult searchTranscripts(Discovery& found, std::string_view text, std::size_t limit) {
  const std::string wanted = lowercased(plainText(text));
  if (trimmed(wanted).empty() || contains(wanted, "\n")) throw usageError("give one line of text to find");
  SearchResult result{.problems = found.problems};
  const auto searchThread = [&](const Source& source) {
    const ReadResult read = renderFull(source, found.roots, [&](const ViewLine& line) {
      if (result.more || line.kind == EntryKind::Metadata) return;
      const auto at = lowercased(line.text).find(wanted);
      if (at == std::string::npos) return;
      result.more = result.hits.size() == limit;
      if (!result.more)
        result.hits.emplace_back(SearchHit{&source, line}).line.text = excerpt(line.text, kHitWidth, at);
    });
    std::ranges::move(warningsOf(source, read), std::back_inserter(result.warnings));
  };
  ProgressLine progress;
  for (auto each = found.transcripts.rbegin(); each != found.transcripts.rend() && !result.more; ++each) {
    progress.show("Searching session " + std::to_string(each - found.transcripts.rbegin() + 1) + " of " +
                  std::to_string(found.transcripts.size()));
    attempted(result.problems, [&] {
      separateThreads(*each);
      std::ranges::for_each(each->sources, searchThread);
    });
  }
  return result;
}

}  // namespace tacet
