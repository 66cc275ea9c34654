#include <algorithm>
#include <cctype>
#include <set>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/custody/export/formats.h"
#include "ops/custody/export/sealed_sessions.h"
#include "ops/query/index/index.h"
#include "ops/query/index/ledger_rows.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/selection.h"
#include "ops/query/session_lookup.h"
#include "ops/text/arguments.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

enum class Format : std::uint8_t { Tacet, Vevb, Csv };
constexpr auto namesOf(Format /*tag*/) {
  return nameList("tacet", "vevb", "csv");
}

/// Nothing if sessions are named. An age is read once, so that the manifest states the period that chose
/// them.
std::optional<Filter> scopeOfExport(const Invocation& call) {
  const Period period = call.period();
  const bool filtered = call.has("--all") || call.has("--actor") || call.has("--team") ||
                        call.has("--tenant") || period.since || period.until;
  if (filtered == call.has("SESSION")) {
    throw usageError(
        "either name sessions, or choose them with --since, --until, --actor, --team, --tenant or --all");
  }
  noteIfAboutNobody(call);
  return filtered ? std::optional(filterFrom(call, call.settings())) : std::nullopt;
}

std::vector<SessionFile> chooseSessions(const Invocation& call, const Layout& layout,
                                        const std::optional<Filter>& scope) {
  std::vector<SessionFile> chosen;
  for (const std::string& name : call.values("SESSION"))
    chosen.push_back(findSession(layout, call.settings(), name));
  if (!scope) return chosen;
  std::vector<SessionFacts> all = factsOfAll(layout);
  std::erase_if(all, [&](const SessionFacts& session) {
    const auto isAsked = [&](const Identifier& actor) { return scope->actors->contains(actor); };
    return (scope->tenant && session.tenant != scope->tenant) ||
           (scope->actors && std::ranges::none_of(session.actors, isAsked)) ||
           session.lastSeenAt < scope->since || (scope->until && session.startedAt >= scope->until);
  });
  for (const SessionFacts& session : all) chosen.push_back(session.file);
  return chosen;
}

/// Sessions leave whole, so a log of theirs that is gone counts even if it was from outside the period.
MissingEvidence earlierLogsOf(Index& index, const std::vector<SessionFile>& sessions) {
  std::set<std::pair<std::string, Identifier>> chosen;
  for (const SessionFile& session : sessions) chosen.emplace(storeKeyOf(session.from), session.id);
  MissingEvidence gone = allThatIsMissing(index, {}, {});
  std::erase_if(gone.doubts, [&chosen](const Doubt& doubt) {
    return (doubt.cause != MissingCause::Deleted && !doubt.erasedAt) || !doubt.session ||
           !chosen.contains({storeKeyOf(doubt.from), *doubt.session});
  });
  return gone;
}

MissingEvidence missingFromExport(const Invocation& call, const std::optional<Filter>& scope,
                                  const std::vector<SessionFile>& sessions) {
  Index index(call.layout());
  if (scope) {
    MissingEvidence all = earlierLogsOf(index, sessions);
    all.merge(missingFrom(index, *scope, call.linkKeys()));
    return all;
  }
  MissingEvidence missing;
  for (const SessionFile& session : sessions) missing.merge(missingFrom(index, session));
  return missing;
}

/// Whose key is enough to check the whole file.
struct Vouchers {
  std::optional<VerifierKey> signer;  ///< Nothing when there are several.
  bool witness = false;
  bool tooLarge = false;  ///< For `tacet verify` to read.
};

std::string howToCheck(const std::string& path, Format format, const Vouchers& vouchers) {
  if (format == Format::Csv) return "It is unsigned. For proof, export a bundle too.";
  if (vouchers.tooLarge)
    return "It is over the 256 MiB that `tacet verify` reads in this format. For proof, export a bundle too.";
  const bool isOneWord = std::ranges::all_of(path, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '/' || c == '_' || c == '-';
  });
  const std::string command = "To check it: tacet verify " + (isOneWord ? path : "FILE");
  if (vouchers.witness)
    return command + " --witness VKEY, with the key that `tacet serve vkey` prints on the server";
  if (vouchers.signer) return command + " --key " + vouchers.signer->text();
  return "No one key vouches for all of it, since not every store in it is cosigned. Export those by "
         "themselves.";
}

void report(const Invocation& call, Format format, const std::vector<Exporter>& exporters,
            const Vouchers& vouchers, const MissingEvidence& missing) {
  Count sessions = 0;
  Count records = 0;
  Count unsealed = 0;
  for (const Exporter& exporter : exporters) {
    for (const Exporter::Log& log : exporter.logs()) {
      ++sessions;
      records += log.sealed;
      unsealed += log.unsealed;
    }
  }
  if (unsealed > 0) printError("left out " + counted(unsealed, "record") + " not sealed yet");
  const std::string path = *call.value("--output");
  if (path == "-") return;
  call.answer(
      [&](JsonWriter& out) {
        out.field("format", format).field("sessions", sessions).field("records", records);
        out.field("unsealedRecords", unsealed).field("signer", vouchers.signer);
        missing.writeMember(out);
      },
      {"Wrote " + path + ": " + counted(sessions, "session") + ", " + counted(records, "record") + ".",
       howToCheck(path, format, vouchers)});
}

int exportSessions(const Invocation& call) {
  const auto format = enumNamed<Format>(lowercased(call.value("--format").value_or("tacet")));
  if (!format) throw usageError("--format must be tacet, vevb or csv");
  if (call.has("--names") && format != Format::Csv)
    throw usageError("--names goes with --format csv; a bundle holds only what was recorded");
  const Layout layout = existingStore(call.settings());
  const std::optional<Filter> scope = scopeOfExport(call);
  const std::vector<SessionFile> sessions = chooseSessions(call, layout, scope);
  const MissingEvidence missing = missingFromExport(call, scope, sessions);
  const bool complete = reportMissing(missing) == 0;
  // A manifest can still say what became of the sessions.
  if (sessions.empty() && (format != Format::Tacet || !missing.any()))
    throw Error("no session matches; `tacet sessions` lists them");
  OutputFile output(*call.value("--output"), layout);
  call.sealFirst(sessions);
  SealedSessions sealed = sealedOf(layout, sessions);
  const std::vector<Exporter>& exporters = sealed.stores;
  const int status = reportTroubles({}, sealed.leftOut);
  if (exporters.empty()) {
    throw Error(layout.isServers()
                    ? "there is nothing cosigned to export"
                    : "there is nothing sealed to export; run `tacet settle` where the store's keys are");
  }
  const LineSink write = [&output](std::string_view line) { output.writeLine(line); };
  Vouchers vouchers;
  if (exporters.size() == 1) vouchers.signer = exporters.front().signer();
  switch (*format) {
    case Format::Tacet: {
      const WrittenExport written = writeExport(call.settings(), scope, sealed, missing, write);
      vouchers.witness = written.cosigned;
      if (written.lackedKey) {
        printError("it has no manifest, so sessions could be cut out unnoticed: " + *written.lackedKey +
                   " is missing or damaged. Export where the keys are, or restore that file from a backup");
      }
      break;
    }
    case Format::Vevb: {
      const VevbSigner own = vevbSigner(layout, exporters.front());
      vouchers.signer = own.key.verifier();
      writeVevb(exporters, own, [&output](std::string_view piece) { output.write(piece); });
      vouchers.tooLarge = output.bytesWritten() > kMaxVevbBytes;
      break;
    }
    case Format::Csv:
      writeCsv(exporters, write, call.has("--names") ? &call.people() : nullptr);
      break;
  }
  output.commit();
  report(call, *format, exporters, vouchers, missing);
  // A running session always has records to come. But a period with an end is archived, and then pruned.
  if (scope && scope->until &&
      (sealed.leavesRecordsBefore(*scope->until) || (complete && missing.lacksRecords()))) {
    printError(
        "it lacks records from before the period's end, so do not prune that period yet. Run `tacet settle` "
        "and `tacet flush` where those sessions ran, and export again");
    return 1;
  }
  return complete ? status : 1;
}

}  // namespace

Command exportCommand() {
  return {"export", "Write sessions to a signed bundle that can be checked offline",
          withPartyOptions(
              {{"SESSION", Takes::Values, "An id, a unique prefix, or `last`"},
               {"-o,--output", Takes::RequiredValue, "Where to write, or - for the standard output", "FILE"},
               {"--since", Takes::Value, "Sessions active at or after this date, time or age", "WHEN"},
               {"--until", Takes::Value, "Sessions active before it; a date includes that day", "WHEN"},
               {"--all", Takes::Nothing, "Every session"},
               {"--format", Takes::Value, "tacet (the default), vevb or csv", "FORMAT"},
               {"--names", Takes::Nothing,
                "Add each person's name, address and team from the roster to a CSV file"},
               jsonOption()}),
          exportSessions};
}

}  // namespace tacet
