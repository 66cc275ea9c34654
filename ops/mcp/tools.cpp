#include "ops/mcp/tools.h"

#include "config/text.h"
#include "ops/query/inventory.h"
#include "ops/query/policy_findings.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/scope.h"
#include "ops/query/session_lookup.h"
#include "ops/query/verdicts.h"
#include "ops/query/who.h"
#include "ops/team/replica.h"
#include "ops/team/replica_check.h"
#include "ops/team/uncosigned.h"
#include "ops/team/witness_protocol.h"
#include "ops/text/wording.h"
#include "store/keys.h"
#include "store/proof/exporter.h"
#include "store/proof/verify.h"

namespace tacet {
namespace {

using Takes = Option::Takes;
using WriteJson = std::function<void(JsonWriter&)>;

void writeMissing(JsonWriter& out, Page& page, const MissingEvidence& missing) {
  page.writeOnEveryPage(out, [&missing](JsonWriter& whole) { missing.writeMember(whole); });
}

void writePaged(JsonWriter& out, Page& page, const WriteJson& writeMembers) {
  page.writeMembers(out, JsonDocument(jsonObject(writeMembers)).root());
}

/// For the tools that search many sessions.
void writeAllMissing(JsonWriter& out, Page& page, const MissingEvidence& missing,
                     const WriteJson& writeRows) {
  writeMissing(out, page, missing);
  writeRows(out.field("recordsLeftOut", missing.records()));
  writePaged(out, page,
             [&missing](JsonWriter& whole) { whole.field("unsearchable", missing.unsearchable()); });
}

void listSessions(const McpCall& call, Page& page, JsonWriter& out) {
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  Index index(call.layout());
  writeAllMissing(out, page, missingFrom(index, filter, call.linkKeys()), [&](JsonWriter& rows) {
    writeSessionPage(
        rows.key("sessions"), page, index.sessions(filter),
        [](JsonWriter& item, const ListedSession& listed) { writeSummary(item, listed.summary); });
  });
}

void getSession(const McpCall& call, Page& page, JsonWriter& out) {
  const SessionFile file = sessionNamed(call);
  const auto session = readSession(file);
  if (!session) throw Error("session " + file.id.text() + " has no records");
  writeMissing(out, page, call, file);
  writePaged(out, page, [&](JsonWriter& whole) { writeSession(whole, *session); });
}

Exporter exporterOf(const Layout& layout, const SessionFile& file) {
  const Layout store = storeOf(layout, file);
  if (pathExists(store.checkpoint())) {
    Exporter exporter(store, {&file, 1});
    if (!exporter.logs().empty()) return exporter;
  }
  throw Error("session " + file.id.text() +
              (file.from ? " " + CosigningAdvice(layout).forSession(file)
                         : " has no seal yet; the end of a turn or `tacet settle` makes one"));
}

/// The checkpoint and the seal go with the first record. Later pages hold only records under that seal, which
/// no later seal changes.
void exportSession(const McpCall& call, Page& page, JsonWriter& out) {
  const SessionFile file = sessionNamed(call);
  const Exporter exporter = exporterOf(call.layout(), file);
  const Exporter::Log& log = exporter.logs().front();
  writeMissing(out, page, call, file);
  std::vector<std::string> lines;
  exporter.writeBundle([&lines](std::string_view line) { lines.push_back(std::string(line) + "\n"); });
  const std::size_t headLines = lines.size() - log.sealed;

  const auto escaped = [&](std::size_t index, std::size_t /*length*/) {
    std::string text;
    for (std::size_t at = index == 0 ? 0 : headLines + index; at <= headLines + index; ++at)
      text += lines[at];
    JsonWriter quoted;
    quoted.value(text);
    return quoted.text().substr(1, quoted.text().size() - 2);
  };
  std::string bundle;
  for (const std::string& piece : page.take("records", log.sealed, escaped)) bundle += piece;
  out.field("sessionId", file.id).field("signer", exporter.signer());
  out.field("records", log.sealed).field("unsealedRecords", log.unsealed);
  out.key("bundle").raw('"' + bundle + '"');
}

void whoChangedFile(const McpCall& call, Page& page, JsonWriter& out) {
  Index index(call.layout(), Look::AtChanges);
  const WhoChanged answer =
      whoChanged(index, call.linkKeys(), *call.value("--path"), partyFrom(call, call.settings()));
  const RemoteStore* server = RemoteStore::current();
  const bool complete = !answer.missing.any() && (server == nullptr || server->readsWholeTenant());
  writeAllMissing(out.field("complete", complete), page, answer.missing, [&](JsonWriter& rows) {
    writePaged(rows, page, [&](JsonWriter& whole) {
      whole.key("changes").objects(answer.changes, std::bind_front(writeChange, std::ref(whole)));
    });
  });
}

void stats(const McpCall& call, Page& page, JsonWriter& out) {
  const Filter filter = filterFrom(call, call.settings());
  Index index(call.layout());
  writeAllMissing(out, page, missingFrom(index, filter, call.linkKeys()), [&](JsonWriter& rows) {
    writePaged(rows, page, [&](JsonWriter& whole) { index.stats(filter).writeMembers(whole); });
  });
}

void listFindings(const McpCall& call, Page& page, JsonWriter& out) {
  const Policy policy = loadPolicy(call.settings());
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  Index index(call.layout(), Look::AtChanges);
  const PolicyFindings answer = findingsUnder(policy, index, filter, call.linkKeys());
  writeAllMissing(out.field("open", answer.open()), page, answer.missing, [&](JsonWriter& rows) {
    page.writeList(rows.key("findings"), "findings", answer.findings.size(),
                   [&](std::size_t at, std::size_t /*length*/) {
                     return jsonObject([&](JsonWriter& item) { writeFinding(item, answer.findings[at]); });
                   });
  });
}

void inventory(const McpCall& call, Page& page, JsonWriter& out) {
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  Index index(call.layout());
  const UsedInventory used(index, filter, call.linkKeys());
  writeAllMissing(out, page, used.missing, [&](JsonWriter& rows) {
    writePaged(rows, page, [&](JsonWriter& whole) { used.writeMembers(whole); });
  });
}

void verify(const McpCall& call, Page& page, JsonWriter& out) {
  const Verdict verdict = verdictOnStore(call);
  writePaged(out, page, [&verdict](JsonWriter& whole) { writeVerdict(whole, verdict); });
}

/// Unlike the command, it takes no file's name: a model does not get to choose files to be read.
std::optional<VerifierKey> keyArgument(const McpCall& call, const std::string& name, KeyRole role,
                                       const std::string& printedBy) {
  const auto text = call.value(name);
  if (!text) return std::nullopt;
  auto key = VerifierKey::parse(trimmed(*text));
  if (!key || key->role != role) throw usageError(name + " must be the line that `" + printedBy + "` prints");
  return key;
}

}  // namespace

void writeMissing(JsonWriter& out, Page& page, const McpCall& call, const SessionFile& session) {
  Index index(call.layout());
  writeMissing(out, page, missingFrom(index, session));
}

SessionFile sessionNamed(const McpCall& call) {
  return findSession(call.layout(), call.settings(), trimmed(*call.value(sessionIdOption().name)),
                     partyFrom(call, call.settings()));
}

void writeSessionPage(JsonWriter& out, Page& page, const std::vector<ListedSession>& sessions,
                      const std::function<void(JsonWriter&, const ListedSession&)>& writeMembers) {
  page.writeList(out, "sessions", sessions.size(), [&](std::size_t index, std::size_t length) {
    return jsonObject(
        [&](JsonWriter& item) { writeMembers(item, sessions[sessions.size() - length + index]); });
  });
}

Verdict verdictOnStore(const McpCall& call) {
  const auto witness = keyArgument(call, "--witness", KeyRole::Witness, "tacet serve vkey");
  const Trust trust{.signer = keyArgument(call, "--key", KeyRole::Signer, "tacet key show"),
                    .witness = witness ? witness : configuredWitness(call.settings())};
  Verdict verdict = verdictInScope(existingStore(call.settings()), trust);
  if (witness) requireWitness(verdict);
  return verdict;
}

void lookUpTool(LookupCall& call) {
  std::vector<McpTool> tools = ownTools();
  std::ranges::move(veritioTools(), std::back_inserter(tools));
  const auto tool = std::ranges::find(tools, call.argument<std::string>("name"), &McpTool::name);
  if (tool == tools.end() || tool->needsTheClone) throw Error("the server has no such tool");
  const McpCall given(call.options());
  for (const Option& option : tool->options) {
    if (option.takes == Takes::RequiredValue && !given.has(option.name))
      throw usageError(option.name + " is required");
  }
  call.giveAll(answerPage(
      *tool, given, std::clamp<Count>(call.argument<Count>("pageBytes"), kLeastPageBytes, kMostPageBytes)));
  call.requireNoServersFiles();
}

std::vector<McpTool> ownTools() {
  const McpTool::Member leftOut{"recordsLeftOut", "integer", "Lost, unreadable, or not yet on the server"};
  const McpTool::Member missing{"missing", "array",
                                "{cause, closed, message}: evidence that this answer lacks. Tell the user, "
                                "and never read an empty answer as none while there is any."};
  const McpTool::Member unsearchable{"unsearchable", "array",
                                     "Sessions under another link key, which may or may not match"};
  return {
      {"list_sessions",
       "List sessions",
       "The recorded agent sessions, newest first, each with its person and its counts of calls, errors, "
       "changed files and gaps.",
       filterOptions(FilterScope::Events),
       listSessions,
       {{"sessions", "array",
         "{sessionId, runtime, actorId, model, startedAt, lastSeenAt, ended, prompts, toolCalls, errors, "
         "filesChanged, gaps}"},
        leftOut,
        unsearchable,
        missing}},
      {"get_session",
       "Show a session",
       "One session's tool calls with their outcomes and risks, its file changes, commits, tokens and gaps.",
       withPartyOptions({sessionIdOption()}),
       getSession,
       {{"sessionId", "string"},
        {"actorId", "string", "The person for whom the agent worked"},
        {"prompts", "integer"},
        {"toolCalls", "array",
         "{id, tool, status, durationMs, reasons, labels, mode, asked, at}; status is succeeded, failed, "
         "refused (never ran) or unknown. `asked` does not say that anyone approved."},
        {"fileChanges", "array",
         "{path, action, at, source, inDoubt}; path is a digest. A change in doubt may be anyone's."},
        {"commits", "array"},
        {"usage", "object|null", "Tokens; null if they were not measured"},
        {"gaps", "array", "{reason, at}: what could not be observed"},
        missing}},
      {"export_session",
       "Export a session",
       "One session's sealed records as a signed bundle. Join the pages' `bundle` texts into a file, and "
       "`tacet verify FILE` checks it offline. With a shell, `tacet export ID -o FILE` writes it directly.",
       withPartyOptions({sessionIdOption()}),
       exportSession,
       {{"sessionId", "string"},
        {"signer", "string", "The key that signed the checkpoint"},
        {"records", "integer", "Sealed so far"},
        {"unsealedRecords", "integer", "After the last seal, and left out"},
        {"bundle", "string", "This page's lines"},
        missing}},
      {"who_changed",
       "Find who changed a file",
       "The sessions and people that created, modified or deleted a file, oldest first.",
       withPartyOptions(
           {{"--path", Takes::RequiredValue,
             "Absolute, or from the folder where the server started. The file need not exist any more."}}),
       whoChangedFile,
       {{"changes", "array",
         "{sessionId, actorId, at, action, source, toolCallId, seq, callSeq, callAt, inDoubt}. With inDoubt, "
         "that "
         "session "
         "only "
         "noticed the change, and who made it is unknown."},
        {"complete", "boolean", "False if any evidence is missing, or only some people's may be read"},
        leftOut,
        unsearchable,
        missing},
       McpTool::Dialect::Own,
       true},
      {"stats",
       "Work out statistics",
       "Calls, error rates, durations, tokens and capabilities over the chosen sessions, and for each tool.",
       filterOptions(FilterScope::Sessions),
       stats,
       {{"sessions", "integer"},
        {"turns", "integer"},
        {"toolCalls", "integer"},
        {"errorRate", "number|null", "Among the calls whose outcome is known"},
        {"tokens", "object|null"},
        {"capabilities", "object", "{available, used, lost}"},
        {"tools", "array", "{tool, toolCalls, errors, errorRate, p50Ms, p95Ms}, most used first"},
        leftOut,
        unsearchable,
        missing}},
      {"list_findings",
       "List findings",
       "What broke the team's policy, oldest first: one finding for each rule, subject and session.",
       filterOptions(FilterScope::Events),
       listFindings,
       {{"findings", "array",
         "{id, rule, subject, sessionId, actorId, seq, at, count, outcomes, review}; review is null while it "
         "is open. A refused call counts, and never ran."},
        {"open", "integer"},
        leftOut,
        unsearchable,
        missing}},
      {"inventory",
       "List what is in use",
       "The clients, models, MCP servers, skills and subagents that the chosen sessions used.",
       filterOptions(FilterScope::Events),
       inventory,
       {{"clients", "array",
         "{name, version, firstUsedAt, lastUsedAt, people, sessions}; the other lists have no version"},
        {"models", "array"},
        {"mcpServers", "array"},
        {"skills", "array"},
        {"subagents", "array"},
        leftOut,
        unsearchable,
        missing}},
      {"verify",
       "Verify the evidence",
       "Checks that the whole store is complete and unaltered, and says how much that proves.",
       {{"--key", Takes::Value, "The signer to expect, as `tacet key show` prints it"},
        {"--witness", Takes::Value, "The witness to trust, as `tacet serve vkey` prints it"}},
       verify,
       {{"ok", "boolean"},
        {"level", "string", "The weakest that any record has: none, chained, sealed or witnessed"},
        {"authenticated", "boolean", "Whether a key that was given vouches for the signature"},
        {"sessions", "integer"},
        {"records", "integer"},
        {"unsealedRecords", "integer"},
        {"problems", "array", "{sessionId, seq, reason, message}"}}},
  };
}

}  // namespace tacet
