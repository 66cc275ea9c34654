#pragma once

// The members of the index's questions and answers, for ops/query/remote/wire.h.

#include "ops/query/missing/findings.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/remote/wire.h"
#include "ops/team/roster.h"

namespace tacet::wire {

template <>
struct Members<Filter> {
  static void list(auto& filter, auto& each) {
    // This stops compiling when a member is added, which a server would otherwise not filter by.
    auto& [since, until, log, actors, runtime, repositories, words, tenant, actions, tool, status, risk,
           rootTag, model, reason, risky, mode, mcpServer, ofTeam, onlyLocalLogGroup] = filter;
    each("since", since)("until", until)("log", log)("actors", actors)("runtime", runtime);
    each("repositories", repositories)("words", words)("tenant", tenant)("actions", actions)("tool", tool);
    each("status", status)("risk", risk)("rootTag", rootTag)("model", model)("reason", reason);
    each("risky", risky)("mode", mode)("mcpServer", mcpServer)("ofTeam", ofTeam);
  }
};

template <>
struct Members<Provenance> {
  static void list(auto& r, auto& each) { each("tenant", r.tenant)("machine", r.machine)("actor", r.actor); }
};

template <>
struct Members<RosterRow> {
  static void list(auto& r, auto& each) {
    each("email", r.email)("name", r.name)("team", r.team)("actor", r.actor)("tenant", r.tenant);
    each("actorIds", r.actorIds)("tenants", r.tenants);
  }
};

template <>
struct Members<SessionFile> {
  static void list(auto& r, auto& each) { each("id", r.id)("path", r.path)("from", r.from); }
};

template <>
struct Members<ListedSession> {
  static void list(auto& listed, auto& each) {
    auto& r = listed.summary;
    each("file", listed.file)("id", r.id)
        .ifKnown("runtime", r.runtime)("actorId", r.actorId)("model", r.model);
    each("startedAt", r.startedAt)("lastSeenAt", r.lastSeenAt)("ended", r.ended)("prompts", r.prompts);
    each("toolCalls", r.toolCalls)("errors", r.errors)("filesChanged", r.filesChanged)("gaps", r.gaps);
    each("unreadRecords", r.unreadRecords)("imported", r.imported)("machine", r.machine);
    each("missingRecords", r.missingRecords)("repository", r.repository)("branch", r.branch);
    each("records", r.records)("apiErrors", r.apiErrors);
  }
};

template <>
struct Members<EventCursor> {
  static void list(auto& r, auto& each) { each("at", r.at)("log", r.log)("seq", r.seq); }
};

/// As its line, which the reader takes in as it would from a log. One of a later version has no line.
template <>
struct Members<Record> {
  static void list(const Record& record, Writer& each) {
    each("at", record.at)("log", record.log)("seq", record.seq);
    if (record.as<Unrecognised>() == nullptr) each("line", encodeRecord(record));
  }
  static void list(Record& record, Reader& each) {
    record = decodeRecord(each.object["line"].text()).value_or(Record{.body = Unrecognised{}});
    each("at", record.at)("log", record.log)("seq", record.seq);
  }
};

template <>
struct Members<ListedEvent> {
  static void list(auto& r, auto& each) {
    each("cursor", r.cursor)("file", r.file)("actorId", r.actorId)("record", r.record)("tool", r.tool);
    each("status", r.status)("risk", r.risk)("durationMs", r.durationMs)("callSeq", r.callSeq);
    each("reasons", r.reasons)("labels", r.labels)("mode", r.mode)("asked", r.asked);
  }
};

template <>
struct Members<LogExtent> {
  static void list(auto& r, auto& each) {
    each("path", r.path)("logId", r.logId)("records", r.records)("lastSeq", r.lastSeq);
  }
};

template <>
struct Members<Attribution> {
  static void list(auto& r, auto& each) {
    each("sessionId", r.sessionId)("machine", r.machine)("branch", r.branch)("callAt", r.callAt)("tenant",
                                                                                                 r.tenant);
    auto& file = r.file;
    each("seq", file.position.seq)("at", file.position.at)("change", file.change);
    each("repository", file.repository)("linkKeyId", file.linkKeyId)("source", file.source);
    each("toolCallId", file.toolCallId)("actorId", file.actorId)("callSeq", file.callSeq)("risk", file.risk);
    each("lines", file.lines)("movedFrom", file.movedFrom)("model", r.model).ifKnown("runtime", r.runtime);
    each("turnAt", r.turnAt);
  }
};

template <>
struct Members<Reliance> {
  static void list(auto& r, auto& each) {
    each("linkKeyIds", r.linkKeyIds)("digests", r.digests)("onCalls", r.onCalls)("onChanges", r.onChanges);
    each("onDates", r.onDates)("onReasons", r.onReasons);
  }
};

template <>
struct Members<Closure> {
  static void list(auto& r, auto& each) { each("actorId", r.actorId)("reason", r.reason)("at", r.at); }
};

template <>
struct Members<Doubt> {
  static void list(auto& r, auto& each) {
    each("cause", r.cause)("from", r.from)("subject", r.subject)("records", r.records)("held", r.held);
    each("session", r.session)("gap", r.gap)("erasedAt", r.erasedAt)("lastActiveAt", r.lastActiveAt);
    auto& scope = r.scope;
    each("closed", r.closed)("since", scope.since)("until", scope.until).ifKnown("runtime", scope.runtime);
    each("actors", scope.actors)("repositories", scope.repositories)("rootTags", scope.rootTags);
    each("actorsUnmatchable", scope.actorsUnmatchable)("repositoriesUnmatchable",
                                                       scope.repositoriesUnmatchable);
  }
};

/// Nothing for "no limit", which JSON's numbers cannot hold.
inline std::optional<Count> bound(Count limit) {
  return limit == std::numeric_limits<Count>::max() ? std::nullopt : std::optional(limit);
}

/// What `RemoteStore` is told before it asks anything.
struct Welcome {
  std::vector<std::string> linkKeys;
  bool wholeTenant = false;

  static void members(auto& r, auto& each) { each("linkKeys", r.linkKeys)("wholeTenant", r.wholeTenant); }
};

}  // namespace tacet::wire
