#include "ops/query/session_json.h"

#include "hook/trace.h"

namespace tacet {
namespace {

void writeIdentity(JsonWriter& out, const SessionSummary& summary) {
  out.field("sessionId", summary.id).field("runtime", summary.runtime).field("actorId", summary.actorId);
  out.field("model", summary.model)
      .field("startedAt", summary.startedAt)
      .field("lastSeenAt", summary.lastSeenAt);
  out.field("ended", summary.ended).field("prompts", summary.prompts);
  out.field("unreadRecords", summary.unreadRecords).field("imported", summary.imported);
  if (summary.machine)
    out.field("machineId", summary.machine).field("missingRecords", summary.missingRecords);
}

void writePosition(JsonWriter& out, const Position& position) {
  out.field("seq", position.seq).field("at", position.at);
}

void writeCall(JsonWriter& out, const ToolCall& call, const Session& session) {
  out.field("id", call.id).field("tool", call.tool).field("status", call.status);
  out.field("durationMs", call.durationMs).field("exitCode", call.exitCode).field("category", call.category);
  out.field("agentId", call.agentId).field("background", call.background).field("programs", call.programs);
  out.field("recoveredBy", call.recoveredBy).field("callSeq", call.position.seq);
  out.field("reasons", call.reasons).field("labels", call.labels).field("mode", call.mode);
  out.field("asked", call.asked ? std::optional(true) : std::nullopt);
  if (call.capability) out.field("capability", capabilityId(*call.capability));
  if (call.risk) {
    out.key("risk").object([&] {
      out.field("operationType", call.risk).field("reversibility", reversibilityOf(*call.risk));
      if (session.header) out.field("envCriticality", session.header->criticality);
    });
  }
  writePosition(out, call.position);
}

}  // namespace

SessionSummary::SessionSummary(const Session& session)
    : id(session.id),
      runtime(session.header ? session.header->runtime : std::nullopt),
      actorId(session.actorId),
      model(session.model),
      startedAt(session.startedAt),
      lastSeenAt(session.lastSeenAt),
      ended(session.ended),
      prompts(session.prompts),
      toolCalls(std::ssize(session.toolCalls)),
      errors(session.errors()),
      filesChanged(session.distinctFiles()),
      gaps(std::ssize(session.gaps)),
      unreadRecords(session.unreadRecords),
      imported(session.imported),
      machine(session.machine),
      missingRecords(session.missingRecords),
      repository(session.repository),
      branch(session.branch),
      records(session.records) {}

void writeCounts(JsonWriter& out, const UsageCounts& counts) {
  out.field("input", counts.input).field("cacheWrite", counts.cacheWrite);
  out.field("cacheRead", counts.cacheRead).field("output", counts.output);
}

void writeSummary(JsonWriter& out, const SessionSummary& summary) {
  writeIdentity(out, summary);
  out.field("toolCalls", summary.toolCalls).field("errors", summary.errors);
  out.field("filesChanged", summary.filesChanged).field("gaps", summary.gaps);
  out.fieldIfSet("apiErrors", summary.apiErrors);
}

void writeSession(JsonWriter& out, const Session& session) {
  writeIdentity(out, SessionSummary(session));
  out.field("clientVersion", session.clientVersion);
  out.field("tenantId", session.tenant)
      .field("repository", session.repository)
      .field("branch", session.branch);
  out.key("toolCalls").objects(session.toolCalls, [&](const ToolCall& call) {
    writeCall(out, call, session);
  });
  out.key("fileChanges").objects(session.fileChanges, [&](const ChangedFile& file) {
    out.field("path", file.change.path).field("action", file.change.action);
    out.field("before", file.change.before).field("after", file.change.after);
    out.field("repository", file.repository)
        .field("source", file.source)
        .field("inDoubt", !isOwnWork(file.source))
        .field("toolCallId", file.toolCallId)
        .field("callSeq", file.callSeq);
    writePosition(out, file.position);
  });
  out.field("commits", session.commits).field("rules", session.rules);
  if (session.responses.empty()) {
    out.field("usage", nullptr);
  } else {
    out.key("usage").object([&] { writeCounts(out, session.usage()); });
  }
  out.key("gaps").objects(session.gaps, [&](const SessionGap& entry) {
    out.field("reason", entry.gap.reason)
        .fieldIfSet("count", entry.gap.count)
        .fieldIfSet("bytes", entry.gap.bytes)
        .fieldIfSet("line", entry.gap.line);
    writePosition(out, entry.position);
  });
}

}  // namespace tacet
