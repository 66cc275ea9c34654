// Records as Veritio's events and edges. It is a pure function of a record and its log's first record, so a
// retry sends the same ids and bytes. Veritio blanks a metadata key that contains `token`, `secret`, `email`,
// `ssn` and the like, so no key here does, and whatever else a record holds travels as text in `record`.

#include "spool/send/veritio_events.h"

namespace tacet {
namespace {

struct Entity {
  std::string_view type;
  std::string id;
  std::string_view actorType;
  std::optional<Digest> pathHash;
};

void writeEntity(JsonWriter& out, const Entity& entity) {
  out.object([&] {
    out.field("type", entity.type).field("id", entity.id).fieldIfSet("pathHash", entity.pathHash);
    if (!entity.actorType.empty()) out.field("actorType", entity.actorType);
  });
}

/// Writes one record's event, and its edges beside it.
class Projection {
 public:
  Projection(const BatchedRecord& batched, JsonWriter& events, JsonWriter& edges)
      : record_(batched.record),
        line_(batched.line),
        header_(batched.header),
        id_(record_.log.text() + "_" + std::to_string(record_.seq)),
        events_(events),
        edges_(edges) {}

  void write() {
    events_.object([&] {
      events_.field("id", "evt_" + id_)
          .field("schemaVersion", "2026-06-10")
          .field("occurredAt", record_.occurredAt());
      events_.field("action", actionIn(line_)).field("purpose", "agent_provenance");
      writeScope(events_);
      std::visit([this](const auto& body) { writeBody(body); }, record_.body);
    });
  }

 private:
  void writeBody(const auto& body) {
    writeEntity(events_.key("actor"), actorOf(body));
    writeEntity(events_.key("target"), targetOf(body));
    events_.key("metadata").object([&] {
      if (record_.session) events_.field("sessionId", *record_.session).field("activityEpisodeId", episode());
      describe(body);
      events_.field("record", line_);
    });
  }

  Entity actorOf(const auto& body) const {
    if (record_.session) {
      return {"ai_agent",
              header_ != nullptr && header_->agentActorId ? header_->agentActorId->text() : "agent"};
    }
    if constexpr (requires { body.actorId.text(); }) return {"user", body.actorId.text()};
    return {"system", "tacet"};
  }

  Entity targetOf(const auto& /*body*/) const { return session(); }
  Entity targetOf(const ToolRequested& body) const { return call(body.toolCallId); }
  Entity targetOf(const ToolCalled& body) const { return call(body.toolCallId); }
  Entity targetOf(const FilesChanged& /*body*/) const {
    return {"source_tree", "tree_" + record_.tenant.text()};
  }
  static Entity targetOf(const CommitCreated& body) { return {"commit", body.commit.text()}; }

  void describe(const auto& /*body*/) {}

  /// The human is named here, since a session's start may not have been seen.
  void describe(const LogOpened& body) {
    if (record_.session) causedBy(body.actorId);
  }

  void describe(const SessionStarted& body) {
    const auto runtime = header_ == nullptr ? std::nullopt : header_->runtime;
    if (runtime) events_.key("agent").object([&] { events_.field("name", *runtime); });
    if (body.model) {
      events_.key("model").object(
          [&] { events_.fieldIfSet("provider", providerOf(runtime)).field("name", *body.model); });
    }
    events_.fieldIfSet("branch", body.branch);
    if (body.repository) {
      events_.key("repository").object([&] {
        events_.field("provider", "git").field("id", *body.repository);
      });
    }
    if (header_ == nullptr || header_->actorId != body.actorId) causedBy(body.actorId);
  }

  void describe(const PromptRecorded& body) { events_.field("promptHash", body.prompt); }
  void describe(const Gap& body) { events_.field("reason", body.reason); }

  void describe(const ToolRequested& body) {
    events_.field("tool", body.tool).fieldIfSet("inputHash", body.input);
    if (body.risk) writeRisk(*body.risk, 0);
  }

  void describe(const ToolCalled& body) {
    events_.field("tool", body.tool).field("status", body.status).fieldIfSet("inputHash", body.input);
    if (body.risk) writeRisk(*body.risk, 0);
    edge(session(), "created", call(body.toolCallId), [&] { edges_.field("tool", body.tool); });
  }

  void describe(const FilesChanged& body) {
    constexpr auto kActions = nameList("create", "upsert", "delete");
    events_.key("files").objects(body.files, [&](const FileChange& file) {
      events_.field("pathHash", file.path)
          .fieldIfSet("beforeHash", file.before)
          .fieldIfSet("afterHash", file.after);
      events_.field("action", kActions.at(static_cast<std::size_t>(file.action)));
    });
    // An edge or a risk would say that the session made the change.
    if (!isOwnWork(body.source)) {
      events_.field("source", body.source);
      return;
    }
    writeRisk(body.risk, std::ssize(body.files));
    for (const FileChange& file : body.files) {
      edge(body.toolCallId ? call(*body.toolCallId) : session(), nameOf(file.action),
           {"file", "f_" + file.path.value.text().substr(0, 16), {}, file.path},
           [&] { edges_.fieldIfSet("beforeHash", file.before).fieldIfSet("afterHash", file.after); });
    }
  }

  void writeRisk(Risk risk, Count files) {
    events_.key("riskSignals").object([&] {
      events_.field("operationType", risk).field("reversibility", reversibilityOf(risk));
      events_.field("envCriticality", header_ == nullptr ? Criticality::Production : header_->criticality);
      events_.field("dataVolume", files).field("fanOut", 0).field("referenceCount", 0);
    });
  }

  void writeScope(JsonWriter& out) const {
    out.key("scope").object([&] {
      out.field("tenantId", record_.tenant);
      if (header_ == nullptr) return;
      out.fieldIfSet("workspaceId", header_->workspaceId).field("environment", header_->environment);
    });
  }

  void causedBy(const Identifier& human) {
    edge(session(), "caused_by", {"actor", human.text(), "user"},
         [&] { edges_.field("role", "enforced_by"); });
  }

  void edge(const Entity& from, std::string_view relation, const Entity& to,
            const std::function<void()>& writeMetadata) {
    edges_.object([&] {
      edges_.field("id", "edge_" + id_ + "_" + std::to_string(edgeCount_++))
          .field("schemaVersion", "2026-06-13");
      edges_.field("occurredAt", record_.occurredAt());
      writeScope(edges_);
      writeEntity(edges_.key("from"), from);
      edges_.field("relation", relation);
      writeEntity(edges_.key("to"), to);
      edges_.key("metadata").object(writeMetadata);
    });
  }

  Entity session() const {
    return record_.session ? Entity{"agent_session", record_.session->text()}
                           : Entity{"record", record_.log.text()};
  }
  Entity call(const Identifier& id) const { return {"tool_call", "tc_" + session().id + "_" + id.text()}; }
  std::string episode() const {
    return header_ != nullptr && header_->episodeId ? header_->episodeId->text() : "ep_" + session().id;
  }

  const Record& record_;
  std::string_view line_;
  const LogOpened* header_;
  std::string id_;
  JsonWriter& events_;
  JsonWriter& edges_;
  int edgeCount_ = 0;
};

}  // namespace

void projectRecord(const BatchedRecord& batched, JsonWriter& events, JsonWriter& edges) {
  Projection(batched, events, edges).write();
}

}  // namespace tacet
