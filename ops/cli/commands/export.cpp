#include <algorithm>
#include <cctype>

#include "config/text.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/custody/export/formats.h"
#include "ops/proof/commands.h"
#include "ops/query/selection.h"
#include "ops/query/session_lookup.h"
#include "ops/text/arguments.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/machine.h"

namespace tacet {
namespace {

enum class Format : std::uint8_t { Tacet, Vevb, Csv };
constexpr auto namesOf(Format /*tag*/) {
  return nameList("tacet", "vevb", "csv");
}

struct Choice {
  std::vector<SessionFile> sessions;
  bool complete = true;
};

Choice choose(const Invocation& call, const Layout& layout) {
  const Period period = periodFrom(call);
  const bool filtered =
      call.has("--all") || call.has("--actor") || call.has("--tenant") || period.since || period.until;
  if (filtered == call.has("SESSION")) {
    throw Error("either name sessions, or choose them with --since, --until, --actor, --tenant or --all",
                Error::Kind::Usage);
  }

  Choice choice;
  for (const std::string& name : call.values("SESSION"))
    choice.sessions.push_back(findSession(layout, call.settings(), name));
  if (!filtered) return choice;
  std::vector<SessionFacts> all = factsOfAll(layout);
  keepTenant(all, call);
  std::erase_if(all, [&](const SessionFacts& session) {
    return session.lastSeenAt < period.since || (period.until && session.startedAt >= period.until);
  });
  if (const auto actor = call.value("--actor"))
    choice.complete = keepActor(all, layout, call.settings(), *actor);
  for (const SessionFacts& session : all) choice.sessions.push_back(session.file);
  if (all.empty()) throw Error("no session matches; `tacet sessions` lists them");
  return choice;
}

/// A lost log cannot show when it ran or for whom, so any filter might have chosen it.
void noteLostLogs(const Invocation& call, const Layout& layout, Choice& choice) {
  for (const Identifier& session : sessionsWithLostLogs(layout)) {
    if (call.has("SESSION") && std::ranges::count(choice.sessions, session, &SessionFile::id) == 0) continue;
    printError("left out a log of session " + session.text() + ", which is neither in the store nor erased");
    choice.complete = false;
  }
}

/// One for the store itself and one for each machine, of those that have something sealed.
std::vector<Exporter> exportersFor(const Layout& layout, Choice& choice) {
  std::map<std::string, std::vector<SessionFile>> byStore;
  for (const SessionFile& session : choice.sessions) {
    byStore[(session.from ? Machine::layoutIn(layout, session.from->tenant, session.from->machine) : layout)
                .root()]
        .push_back(session);
  }
  const auto leaveOut = [&choice](const std::vector<SessionFile>& sessions) {
    for (const SessionFile& session : sessions) {
      printError("left out session " + session.id.text() +
                 (session.from ? ", which has no witnessed seal; run `tacet flush` on machine " +
                                     session.from->machine.text()
                               : ", which has no seal"));
      choice.complete = false;
    }
  };
  std::vector<Exporter> exporters;
  for (const auto& [root, sessions] : byStore) {
    if (sessions.front().from && !pathExists(Layout(root).checkpoint())) {
      leaveOut(sessions);
      continue;
    }
    Exporter exporter(Layout(root), sessions);
    leaveOut(exporter.neverSealed());
    if (!exporter.logs().empty()) exporters.push_back(std::move(exporter));
  }
  return exporters;
}

/// A server signs what it exports for its machines.
VevbSigner vevbSigner(const Layout& layout, const Exporter& exporter) {
  const auto key = SigningKey::load(layout.signingKey());
  if (key && exporter.logs().front().file.from) return {*key, Exporter(layout, {}).rotations()};
  if (key && key->verifier() == exporter.signer()) return {*key, exporter.rotations()};
  throw Error("a vevb-1 bundle needs the signing key, which is not here; tacet's own format needs none");
}

std::string howToCheck(const std::string& path, Format format, const std::vector<Exporter>& exporters,
                       const std::optional<VerifierKey>& signer) {
  if (format == Format::Csv) return "It is unsigned. For proof, export a bundle too.";
  const bool isOneWord = std::ranges::all_of(path, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '/' || c == '_' || c == '-';
  });
  const std::string command = "To check it: tacet verify " + (isOneWord ? path : "FILE");
  if (format == Format::Tacet && std::ranges::all_of(exporters, &Exporter::cosigned))
    return command + " --witness VKEY, with the key that `tacet serve vkey` prints on the server";
  if (signer) return command + " --key " + signer->text();
  return "No one key vouches for all of it, since not every store in it is cosigned. Export those by "
         "themselves.";
}

/// `signer` is nothing when there are several.
void report(const Invocation& call, Format format, const std::vector<Exporter>& exporters,
            const std::optional<VerifierKey>& signer) {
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
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("format", format).field("sessions", sessions).field("records", records);
      out.field("unsealedRecords", unsealed).field("signer", signer);
    });
    return printJson(out.text());
  }
  printLine("Wrote " + path + ": " + counted(sessions, "session") + ", " + counted(records, "record") + ".");
  printLine(howToCheck(path, format, exporters, signer));
}

int exportSessions(const Invocation& call) {
  const auto format = enumNamed<Format>(lowercased(call.value("--format").value_or("tacet")));
  if (!format) throw Error("--format must be tacet, vevb or csv", Error::Kind::Usage);
  const Layout layout = existingStore(call);
  Choice choice = choose(call, layout);
  OutputFile output(*call.value("--output"), layout);
  sealFirst(call, choice.sessions);
  noteLostLogs(call, layout, choice);

  const std::vector<Exporter> exporters = exportersFor(layout, choice);
  if (exporters.empty()) {
    throw Error(layout.isServers()
                    ? "there is nothing cosigned to export"
                    : "there is nothing sealed to export; run `tacet settle` where the store's keys are");
  }
  const LineSink write = [&output](std::string_view line) { output.writeLine(line); };
  auto signer = exporters.size() == 1 ? std::optional(exporters.front().signer()) : std::nullopt;
  switch (*format) {
    case Format::Tacet:
      for (const Exporter& exporter : exporters) exporter.writeBundle(write);
      break;
    case Format::Vevb: {
      const VevbSigner own = vevbSigner(layout, exporters.front());
      signer = own.key.verifier();
      writeVevb(exporters, own, write);
      break;
    }
    case Format::Csv:
      writeCsv(exporters, write);
      break;
  }
  output.commit();
  report(call, *format, exporters, signer);
  return choice.complete ? 0 : 1;
}

}  // namespace

Command exportCommand() {
  using Takes = Option::Takes;
  return {"export",
          "Write sessions to a signed bundle that can be checked offline",
          {{"SESSION", Takes::Values, "An id, a unique prefix, or `last`"},
           {"-o,--output", Takes::RequiredValue, "Where to write, or - for the standard output", "FILE"},
           {"--since", Takes::Value, "Sessions active at or after this date, time or age", "WHEN"},
           {"--until", Takes::Value, "Sessions active before it; a date includes that day", "WHEN"},
           {"--actor", Takes::Value, "Sessions of this id or email address", "ID"},
           tenantOption(),
           {"--all", Takes::Nothing, "Every session"},
           {"--format", Takes::Value, "tacet (the default), vevb or csv", "FORMAT"},
           jsonOption()},
          exportSessions};
}

}  // namespace tacet
