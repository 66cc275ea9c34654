#include <algorithm>

#include "hook/worktree/repository.h"
#include "ops/cli/terminal.h"
#include "ops/custody/reconcile/reconciler.h"
#include "ops/text/diagnostics.h"
#include "ops/transcript/commands.h"
#include "ops/veritio/files.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

struct ImportReport {
  Count found = 0;
  Count sessions = 0;  ///< That gained records.
  Count records = 0;
  Count calls = 0;
  Count prompts = 0;
  Count responses = 0;
  Count badLines = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> problems;
};

void keepToProject(Discovery& found, const std::string& project) {
  if (project.empty()) throw Error("--project must name a folder", Error::Kind::Usage);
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
  for (const Transcript& transcript : found.transcripts) {
    progress.show("Importing session " + std::to_string(++done) + " of " +
                  std::to_string(found.transcripts.size()));
    try {
      Reconciled gained = reconciler.reconcile(transcript, Reconciler::Reading::Whole);
      report.sessions += gained.records > 0 ? 1 : 0;
      report.records += gained.records;
      report.calls += gained.calls;
      report.prompts += gained.prompts;
      report.responses += gained.responses;
      report.badLines += gained.badLines;
      std::ranges::move(gained.warnings, std::back_inserter(report.warnings));
    } catch (const Error& error) {
      report.problems.emplace_back(error.what());
    }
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

void print(const ImportReport& report, const Invocation& call) {
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("found", report.found).field("sessions", report.sessions).field("records", report.records);
      out.field("prompts", report.prompts)
          .field("toolCalls", report.calls)
          .field("responses", report.responses);
      out.field("badLines", report.badLines);
    });
    printJson(out.text());
  } else if (report.sessions == 0 && !report.problems.empty()) {
    printLine("Nothing was imported.");
  } else if (report.found == 0) {
    printLine(call.has("--project") ? "Found no session that ran in that folder."
                                    : "Found no transcripts. Name their folder: `tacet import PATH`.");
  } else if (report.sessions == 0) {
    printLine("Nothing new in " + counted(report.found, "session") + ".");
  } else {
    printLine("Imported " + std::to_string(report.sessions) + " of " + counted(report.found, "session") +
              ": " + counted(report.prompts, "prompt") + ", " + counted(report.calls, "tool call") +
              " and the usage of " + counted(report.responses, "response") + ".");
  }
}

int importHistory(const Invocation& call) {
  ImportReport report;
  // Every path is checked before anything is written.
  std::vector<std::string> paths;
  std::vector<VeritioBatch> batches;
  for (const std::string& path : call.values("PATH")) {
    isVeritioStore(path) ? batches.push_back(readVeritioStore(path, report.warnings)) : paths.push_back(path);
  }
  if (!batches.empty() && call.has("--project")) {
    throw Error("a Veritio store does not say where its sessions ran; leave out --project",
                Error::Kind::Usage);
  }
  Discovery found = paths.empty() && !batches.empty() ? Discovery() : discover(call.settings(), paths);
  if (const auto project = call.value("--project")) keepToProject(found, *project);
  report.problems = found.problems;

  if (!batches.empty() || !found.transcripts.empty()) {
    // Veritio has files' contents, which a transcript lacks, so it goes first.
    for (const VeritioBatch& batch : batches) importVeritio(call.store(), batch, report);
    importTranscripts(call.store(), found, report);
    settleAppended(call.store(), report.problems);
  }
  print(report, call);
  return reportTroubles(report.warnings, report.problems);
}

}  // namespace

Command importCommand() {
  return {
      "import",
      "Turn earlier transcripts, or a Veritio store, into evidence",
      {{"PATH", Option::Takes::Values, "Files or folders; by default every client's own folder"},
       {"--project", Option::Takes::Value, "Only the sessions that ran in this folder or below it", "DIR"},
       jsonOption()},
      importHistory};
}

}  // namespace tacet
