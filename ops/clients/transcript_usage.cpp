#include "ops/clients/transcript_usage.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "hook/worktree/repository.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

constexpr unsigned kMostThreads = 8;

void addReading(const TranscriptEvent& event, std::vector<SessionUsage::Response>& responses) {
  if (responses.empty() || responses.back().id != event.id) {
    responses.push_back({.id = std::string(event.id), .at = event.at, .inherited = event.inherited});
  }
  SessionUsage::Response& response = responses.back();
  if (event.counts.total() <= response.counts.total()) return;
  response.model = event.model;
  response.counts = event.counts;
  response.depth = event.depth;
  response.microUsd = event.microUsd;
}

ReadResult readThread(const Source& source, const std::vector<std::string>& roots, SessionUsage& usage) {
  const std::size_t compactions = usage.compactions.size();
  const std::size_t costs = usage.costs.size();
  return source.adapter->read(
      source, {.wanted = Wanted::Usage, .roots = roots}, [&](const TranscriptEvent& event) {
        if (event.kind == EntryKind::Usage) addReading(event, usage.responses);
        if (event.kind == EntryKind::Compaction) usage.compactions.push_back({event.at, event.depth});
        if (event.kind == EntryKind::Cost) {
          usage.costs.push_back(
              {std::string(event.model), event.at, event.costSince, event.microUsd.value_or(0)});
        }
        if (!event.inherited) return;
        usage.compactions.resize(compactions);
        usage.costs.resize(costs);
      });
}

bool promptedIn(const Source& source, const std::vector<std::string>& roots, const Period& period) {
  bool found = false;
  source.adapter->read(source, {.roots = roots}, [&](const TranscriptEvent& event) {
    found =
        found || (event.prompt && event.at >= period.since && (!period.until || event.at < *period.until));
  });
  return found;
}

SessionUsage readSessionUsage(const Transcript& transcript, const std::vector<std::string>& roots,
                              const Period& period, UsageCaveats& reading) {
  const std::string& cwd = transcript.main().cwd;
  const auto repository = cwd.starts_with('/') ? Repository::containing(cwd) : std::nullopt;
  SessionUsage usage{.sessionId = transcript.sessionId(),
                     .project = repository ? repository->root() : cwd,
                     .startedAt = transcript.main().startedAt};
  for (const Source& source : transcript.sources) {
    attempted(reading.problems, [&] {
      const ReadResult result = readThread(source, roots, usage);
      reading.badLines += result.badLines;
      std::ranges::move(warningsOf(source, result), std::back_inserter(reading.warnings));
    });
  }
  if (std::ranges::all_of(usage.responses, [](const auto& each) { return each.counts.total() == 0; })) {
    attempted(reading.problems,
              [&] { reading.withoutUsage += promptedIn(transcript.main(), roots, period) ? 1 : 0; });
  }
  return usage;
}

}  // namespace

UsageCaveats tallyTranscripts(const Discovery& found, const Period& period, UsageTally& tally) {
  std::atomic<std::size_t> next = 0;
  std::mutex adding;
  ProgressLine progress;
  const auto work = [&] {
    UsageCaveats reading;
    for (std::size_t index = next++; index < found.transcripts.size(); index = next++) {
      SessionUsage usage = readSessionUsage(found.transcripts[index], found.roots, period, reading);
      const std::scoped_lock lock(adding);
      tally.add(std::move(usage));
      progress.show("Reading session " + std::to_string(index + 1) + " of " +
                    std::to_string(found.transcripts.size()));
    }
    return reading;
  };
  std::vector<std::future<UsageCaveats>> workers(
      std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads));
  for (auto& worker : workers) worker = std::async(std::launch::async | std::launch::deferred, work);

  UsageCaveats all{.problems = found.problems};
  for (auto& worker : workers) {
    UsageCaveats part = worker.get();
    all.badLines += part.badLines;
    all.withoutUsage += part.withoutUsage;
    std::ranges::move(part.warnings, std::back_inserter(all.warnings));
    std::ranges::move(part.problems, std::back_inserter(all.problems));
  }
  std::ranges::sort(all.warnings);
  return all;
}

}  // namespace tacet
