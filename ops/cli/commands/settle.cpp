#include <sys/stat.h>

#include "hook/worker.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/sending.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

constexpr std::chrono::minutes kWaitForWorker{2};

/// The lock that the hook handed over, if it is this job's; else the lock if it is free.
std::optional<File> claimAsWorker(const Job& job) {
  struct stat handed {};
  struct stat expected {};
  if (::fstat(kWorkerLockFd, &handed) == 0 && ::stat(job.lockPath().c_str(), &expected) == 0 &&
      handed.st_dev == expected.st_dev && handed.st_ino == expected.st_ino) {
    return File(kWorkerLockFd, job.lockPath());
  }
  return job.claim();
}

File claimAfterWaiting(const Job& job) {
  auto lock = job.claim(kWaitForWorker);
  if (!lock)
    throw Error("another `tacet settle` has been running for two minutes; try again later",
                Error::Failure::Io);
  job.request();
  return std::move(*lock);
}

int settle(const Invocation& call) {
  const bool worker = call.has("--worker");
  const Settings& settings = worker ? call.settingsWithProblems() : call.settings();
  const Layout layout(settings.dir);
  const auto claim = [worker](const Job& job) {
    return worker ? claimAsWorker(job) : std::optional(claimAfterWaiting(job));
  };
  const auto due = [&](JobName name) {
    return pathExists(layout.root()) && (!worker || call.value("--worker") == nameOf(name));
  };

  SettleReport report;
  if (due(JobName::Seal)) {
    const Job seal(layout, JobName::Seal);
    seal.serve(claim(seal), [&] {
      settleSessions(call.store(), report);
      const Enqueued queued = (worker ? deliverAppended : enqueueAppended)(call.store(), Origin::Capture);
      for (const std::string& warning : queued.warnings) printError(warning);
    });
  }
  if (due(JobName::Send) && !settings.activeTargets().empty()) {
    auto lock = claim(Job(layout, JobName::Send));
    worker&& settings.background ? sendInBackground(settings, std::move(lock), report)
                                 : serveSending(settings, std::move(lock), report);
  }
  call.answer(
      [&](JsonWriter& out) { out.field("sessions", report.sessions).field("problems", report.problems); },
      {"Settled " + counted(report.sessions, "session") + "."});
  if (!call.json()) std::ranges::for_each(report.problems, printError);
  return report.problems.empty() ? 0 : 1;
}

}  // namespace

Command settleCommand() {
  return {"settle",
          "Read transcripts and seal now, as is otherwise done after each turn",
          {{"--worker", Takes::Value, "As a hook starts it: give way to a running worker", "seal|send"},
           jsonOption()},
          settle};
}

}  // namespace tacet
