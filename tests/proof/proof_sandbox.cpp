#include "tests/proof/proof_sandbox.h"

#include "config/text.h"
#include "store/proof/note.h"

namespace tacet::test {

Strings linesOf(const std::string& path) {
  const std::string text = readText(path);
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

void writeLines(const std::string& path, const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  writeText(path, text);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

Strings rechained(Strings lines) {
  std::optional<Record> last;
  std::optional<Hash> prev;
  for (std::string& line : lines) {
    auto record = decodeRecord(line);
    if (!record || record->as<Unrecognised>() != nullptr) continue;
    const bool goesOn = last && last->log == record->log;
    record->seq = goesOn ? last->seq + 1 : 1;
    record->prev = goesOn ? prev : std::nullopt;
    line = encodeRecord(*record);
    prev = leafHash(line);
    last = record;
  }
  return lines;
}

std::string ProofSandbox::succeed(const Strings& arguments, std::string_view input) const {
  const RunResult result = tacet(arguments, input);
  EXPECT_EQ(result.status, 0) << arguments.front() << ": " << result.out << result.err;
  return std::string(trimmed(result.out));
}

std::string ProofSandbox::fail(const Strings& arguments, int status, std::string_view input) const {
  const RunResult result = tacet(arguments, input);
  EXPECT_EQ(result.status, status) << arguments.front() << ": " << result.out << result.err;
  return result.out + result.err;
}

void ProofSandbox::turn(const std::string& prompt) {
  if (!pathExists(logPath())) send("SessionStart", R"("source":"startup")");
  send("UserPromptSubmit", R"("prompt":)" + jsonString(prompt));
  send("PostToolUse", bashCall("toolu_" + std::to_string(++calls_), "echo CANARY_COMMAND") +
                          R"(,"tool_response":{"stdout":"CANARY_OUTPUT"},"duration_ms":5)");
  send("Stop");
}

void ProofSandbox::sealedSession(const std::string& id, int turns) {
  session = id;
  for (int i = 0; i < turns; ++i) {
    turn();
    succeed({"settle"});
  }
}

JsonDocument ProofSandbox::verdict(Strings arguments) const {
  arguments.insert(arguments.begin(), {"verify", "--json"});
  const RunResult result = tacet(arguments);
  EXPECT_EQ(result.err, "");
  JsonDocument document = result.json();
  EXPECT_EQ(result.status, document["problems"].items().empty() ? 0 : 1);
  return document;
}

Strings ProofSandbox::reasons(Strings arguments) const {
  return column(verdict(std::move(arguments))["problems"], "reason");
}

Strings ProofSandbox::ledgerActions() const {
  Strings actions;
  for (const Record& record : records(layout().ledger())) actions.emplace_back(actionOf(record.body));
  return actions;
}

void ProofSandbox::signAsOwner() const {
  MerkleFrontier tree;
  for (const std::string& line : linesOf(layout().ledger())) tree.add(leafHash(line));
  const SigningKey owner = SigningKey::load(layout().signingKey()).value();
  writeText(layout().checkpoint(), Checkpoint::sign({tree.size(), tree.root()}, owner).note.text());
}

TracedCommand ProofSandbox::traced(Strings arguments) const {
  arguments.insert(arguments.begin(), programPath("tacet"));
  return {arguments, variables, project, layout().root()};
}

}  // namespace tacet::test
