#include <set>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/numbered_records.h"
#include "ops/query/session_keys.h"
#include "ops/query/session_lookup.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/proof/exporter.h"

namespace tacet {
namespace {

PrivateField fieldOf(const Invocation& call, const NumberedRecords& records) {
  std::string held;
  for (const std::string_view name : kNames<PrivateField>) {
    const PrivateField field = *enumNamed<PrivateField>(name);
    if (records.holding(field).empty()) continue;
    if (name == lowercased(*call.value("FIELD"))) return field;
    held.append(held.empty() ? "" : " or ").append(name);
  }
  throw usageError(held.empty() ? "that record holds no prompt, input, output or message"
                                : "for that record, FIELD must be " + held);
}

void disclose(const Invocation& call, const SessionFile& session, const Opening& opening) {
  OutputFile output(*call.value("--output"), call.layout());
  call.sealFirst({session});
  const Exporter exporter(call.layout(), {&session, 1});
  if (exporter.logs().empty()) throw Error("that session is not sealed yet; run `tacet settle`");
  exporter.writeDisclosure(exporter.logs().front(), opening,
                           [&output](std::string_view line) { output.writeLine(line); });
  output.commit();
}

struct TextMatch {
  std::optional<Opening> opening;
  std::optional<std::string_view> form;
  std::optional<Count> differsIn;   ///< A record of the same call that holds another value.
  std::optional<Count> uncompared;  ///< One that was made under another key, and so says nothing.
};

TextMatch findMatch(const SessionFile& session, const std::vector<NumberedRecords::Line>& lines,
                    PrivateField field, const SessionKey& key) {
  std::set<Count> comparable;
  for (const auto& line : lines) {
    if (wasMadeUnder(session, line.seq, key)) comparable.insert(line.seq);
  }
  TextMatch match;
  for (const Reading& reading : readingsOf(readGivenFile("-", kMaxGivenTextBytes))) {
    match = {.form = reading.form};
    for (const auto& [seq, line] : lines) {
      const auto opening = openField(line, field, key, reading.sha256);
      if (!opening) (comparable.contains(seq) ? match.differsIn : match.uncompared) = seq;
      if (!match.opening) match.opening = opening;
    }
    if (match.opening) return match;
  }
  return {.uncompared = match.uncompared};
}

/// Nothing if the answer is yes or no.
std::optional<std::string> whyUnknown(const Layout& layout, const SessionFile& session, bool hasKey,
                                      const TextMatch& match) {
  if (!hasKey) {
    return "the session's key is not in this store, so nothing in it can be matched. " +
           (session.from ? "Ask on machine " + session.from->machine.text() + ", which recorded it"
                         : "Restore " + layout.sessionKey(session.id) + " from a backup");
  }
  if (match.opening) return std::nullopt;
  Index index(layout);
  if (std::ranges::count(missingFrom(index, session).doubts, MissingCause::Edited, &Doubt::cause) > 0)
    return "the session's log was changed after it was written. Run `tacet verify`, and restore the log";
  if (!match.uncompared) return std::nullopt;
  return "record " + std::to_string(*match.uncompared) +
         " was made under a key that the session no longer has. Copy the store, restore that key into the "
         "copy from a backup, and ask there";
}

int prove(const Invocation& call) {
  const Layout layout = existingStore(call.settings());
  const SessionFile session = findSession(layout, call.settings(), *call.value("SESSION"));
  const Count seq = *call.number("SEQ", 1, Count{1} << 53);
  const NumberedRecords records(session, seq);
  const PrivateField field = fieldOf(call, records);
  const auto key = keyOfSession(layout, session);

  const TextMatch match = key ? findMatch(session, records.holding(field), field, *key) : TextMatch();
  const auto& [opening, form, differsIn, uncompared] = match;
  const auto unknown = whyUnknown(layout, session, key.has_value(), match);
  if (unknown) printError("cannot tell: " + *unknown);
  const auto output = call.value("--output");
  if (opening && output) disclose(call, session, *opening);
  if (opening && output == "-") return 0;

  const std::string subject = "the " + std::string(nameOf(field)) +
                              (records.callSeq() ? " of call " : " of record ") +
                              std::to_string(records.callSeq().value_or(seq));
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("match", unknown ? std::nullopt : std::optional(match.opening.has_value()))
          .field("cannotTell", unknown)
          .field("sessionId", session.id)
          .field("seq", seq)
          .field("callSeq", records.callSeq())
          .field("differsInRecord", match.differsIn)
          .field("uncomparedRecord", match.uncompared)
          .field("field", field)
          .field("form", match.form);
    });
  } else if (opening) {
    printLine("MATCH: the text, " + std::string(*form) + ", is " + subject + ".", Tone::Good);
    if (differsIn) {
      printLine("That is as record " + std::to_string(opening->seq) + " has it. Record " +
                    std::to_string(*differsIn) +
                    " of the same call holds another, as when a hook changes a call's input before it runs.",
                Tone::Caution);
    }
    if (uncompared) {
      printLine("Record " + std::to_string(*uncompared) +
                    " of the same call was made under another key, and was not compared.",
                Tone::Caution);
    }
    if (output)
      printLine("Wrote " + *output +
                ". It holds no text, but lets its reader test guesses at this one field.");
  } else if (!unknown) {
    printLine(
        "NO MATCH: the text is not " + subject +
            (records.callSeq().value_or(seq) == seq ? "."
                                                    : ", as record " + std::to_string(seq) + " has it."),
        Tone::Bad);
    if (field == PrivateField::Input || field == PrivateField::Output)
      printLine("Give the call's whole JSON value, not one member of it.");
  }
  return opening ? 0 : 1;
}

}  // namespace

Command proveCommand() {
  return {
      "prove",
      "Say whether the text on standard input is what a record's digest stands for",
      {{"SESSION", Takes::RequiredValue, "An id, a unique prefix, or `last`"},
       {"SEQ", Takes::RequiredValue, "The number of the call or the record, as `tacet show` prints it"},
       {"FIELD", Takes::RequiredValue, "prompt, input, output or message"},
       {"-o,--output", Takes::Value, "On a match, write a disclosure that `verify` checks offline", "FILE"},
       jsonOption()},
      prove};
}

}  // namespace tacet
