#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/query/session_lookup.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/keys.h"
#include "store/proof/exporter.h"

namespace tacet {
namespace {

std::string lineOf(const SessionFile& session, Count seq) {
  std::string found;
  if (const auto file = File::openToRead(session.path)) {
    const auto keep = [&](const Record& record, std::string_view line) {
      if (record.seq == seq) found = line;
    };
    forEachRecord(LineReader(*file), keep, seq);
  }
  if (!found.empty()) return found;
  throw usageError("session " + session.id.text() + " has no record " + std::to_string(seq) +
                   "; `tacet show` lists them");
}

PrivateField fieldOf(const Invocation& call, std::string_view line) {
  std::string held;
  for (const PrivateField field : privateFieldsOf(line)) {
    if (nameOf(field) == lowercased(*call.value("FIELD"))) return field;
    held.append(held.empty() ? "" : " or ").append(nameOf(field));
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

int prove(const Invocation& call) {
  const Layout layout = existingStore(call.settings());
  const SessionFile session = findSession(layout, call.settings(), *call.value("SESSION"));
  const Count seq = *call.number("SEQ", 1, Count{1} << 53);
  const std::string line = lineOf(session, seq);
  const PrivateField field = fieldOf(call, line);
  const auto secret = readKeyFile(layout.sessionKey(session.id));
  if (!secret) throw Error("the session's key is not in this store, so nothing in it can be matched");

  std::optional<Opening> opening;
  std::optional<std::string_view> form;
  for (const Reading& reading : readingsOf(readGivenFile("-", kMaxGivenTextBytes))) {
    if (!opening) opening = openField(line, field, SessionKey(*secret), reading.sha256);
    if (opening && !form) form = reading.form;
  }
  const auto output = call.value("--output");
  if (opening && output) disclose(call, session, *opening);
  if (opening && output == "-") return 0;

  const std::string subject = "the " + std::string(nameOf(field)) + " of record " + std::to_string(seq);
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("match", opening.has_value())
          .field("sessionId", session.id)
          .field("seq", seq)
          .field("field", field)
          .field("form", form);
    });
  } else if (opening) {
    printLine("MATCH: the text, " + std::string(*form) + ", is " + subject + ".", Tone::Good);
    if (output)
      printLine("Wrote " + *output +
                ". It holds no text, but lets its reader test guesses at this one field.");
  } else {
    printLine("NO MATCH: the text is not " + subject + ".", Tone::Bad);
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
       {"SEQ", Takes::RequiredValue, "The record's number"},
       {"FIELD", Takes::RequiredValue, "prompt, input, output or message"},
       {"-o,--output", Takes::Value, "On a match, write a disclosure that `verify` checks offline", "FILE"},
       jsonOption()},
      prove};
}

}  // namespace tacet
