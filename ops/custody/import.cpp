#include "ops/custody/import.h"

#include "hook/worktree/repository.h"
#include "ops/custody/reconcile/reconciler.h"
#include "ops/custody/settle.h"
#include "ops/query/erasure_times.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"
#include "ops/veritio/files.h"
#include "ops/veritio/intake.h"

namespace tacet {
namespace {

void keepToProject(Discovery& found, const std::string& project) {
  if (project.empty()) throw usageError("--project must name a folder");
  const std::string folder = resolvedPath(project);
  std::erase_if(found.transcripts, [&folder](const Transcript& transcript) {
    const std::string& cwd = transcript.main().cwd;
    return !cwd.starts_with('/') ||
           !(resolvedPath(cwd) + "/").starts_with(folder == "/" ? folder : folder + "/");
  });
}

void importTranscripts(const Store& store, const Discovery& found, ImportReport& report) {
  Reconciler reconciler(store, RecoveredBy::Import, found.roots);
  ProgressLine progress;
  Count done = 0;
  std::set<std::string> parents;
  for (const Transcript& transcript : found.transcripts) {
    progress.show("Importing session " + std::to_string(++done) + " of " +
                  std::to_string(found.transcripts.size()));
    attempted(report.problems, [&] {
      Reconciled gained = reconciler.reconcile(transcript, Reconciler::Reading::Whole);
      parents.erase(transcript.sessionId());
      parents.merge(gained.unrecordedParents);
      report.sessions += gained.records > 0 ? 1 : 0;
      report.records += gained.records;
      report.calls += gained.calls;
      report.prompts += gained.prompts;
      report.responses += gained.responses;
      report.badLines += gained.badLines;
      std::ranges::move(gained.warnings, std::back_inserter(report.warnings));
    });
  }
  for (const std::string& parent : parents) {
    report.warnings.push_back("left out the history that a fork copied from session " + parent +
                              "; import that session to record it");
  }
  report.found += done;
}

void importVeritio(const Store& store, const VeritioBatch& batch, ImportReport& report) {
  ErasureTimes erasures(store.layout());
  const VeritioIntake intake = takeInVeritio(store, batch, erasures);
  report.found += std::ssize(batch.events);
  report.sessions += intake.sessions;
  report.records += intake.records;
  report.calls += intake.calls;
  report.prompts += intake.prompts;
}

}  // namespace

ImportReport importHistory(const Settings& settings, const std::vector<std::string>& paths,
                           const std::optional<std::string>& project,
                           const std::function<const Store&()>& openStore) {
  ImportReport report;
  std::vector<std::string> transcripts;
  std::vector<VeritioBatch> batches;
  for (const std::string& path : paths) {
    isVeritioStore(path) ? batches.push_back(readVeritioStore(path, report.warnings))
                         : transcripts.push_back(path);
  }
  if (!batches.empty() && project) {
    throw usageError("a Veritio store does not say where its sessions ran; leave out --project");
  }
  Discovery found = transcripts.empty() && !batches.empty() ? Discovery() : discover(settings, transcripts);
  if (project) keepToProject(found, *project);
  report.problems = found.problems;

  if (!batches.empty() || !found.transcripts.empty()) {
    // Veritio has files' contents, which a transcript lacks, so it goes first.
    for (const VeritioBatch& batch : batches) importVeritio(openStore(), batch, report);
    importTranscripts(openStore(), found, report);
    settleAppended(openStore(), report.problems);
  }
  return report;
}

}  // namespace tacet
