#include "hook/trace.h"

#include <algorithm>
#include <cctype>
#include <functional>

#include "store/json_writer.h"

namespace tacet {
namespace {

/// A call reached its capability if an MCP server answered, even to refuse, or a skill or agent started.
bool reachedCapability(const ToolCalled& call) {
  if (!call.capability) return false;
  return call.status == CallStatus::Succeeded || call.taskId ||
         (call.status == CallStatus::Failed && call.capability->kind == CapabilityKind::Mcp);
}

}  // namespace

std::string runIdOf(const Identifier& session) {
  std::string cleaned;
  bool replacing = false;
  for (const char c : session.text()) {
    const bool allowed = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
    if (allowed || !replacing) cleaned += allowed ? c : '-';
    replacing = !allowed;
  }
  cleaned.erase(cleaned.find_last_not_of('-') + 1);
  if (cleaned != session.text()) cleaned += "-" + sha256(session.text()).text().substr(0, 8);
  return "cc-" + cleaned;
}

std::string capabilityId(const Capability& capability) {
  if (capability.kind == CapabilityKind::Other) return capability.name.text();
  const std::string server = capability.server ? capability.server->text() + "/" : "";
  return std::string(nameOf(capability.kind)) + ":" + server + capability.name.text();
}

bool isTraced(const Body& body) {
  if (const auto* start = std::get_if<SessionStarted>(&body)) return start->source != StartSource::Compact;
  if (const auto* call = std::get_if<ToolCalled>(&body)) return reachedCapability(*call);
  return std::holds_alternative<CapabilitiesListed>(body) || std::holds_alternative<SkillTyped>(body) ||
         std::holds_alternative<SessionEnded>(body);
}

std::vector<std::string> traceLines(const Record& record, const std::string& specName, TraceState& state) {
  std::vector<std::string> lines;
  if (!record.session || !isTraced(record.body)) return lines;
  JsonWriter out;
  const auto add = [&](std::string_view type, const std::function<void()>& writeMembers) {
    out = {};
    out.object([&] {
      out.field("v", 1).field("runId", runIdOf(*record.session)).field("seq", state.nextSeq++);
      out.field("ts", record.at).field("type", type);
      writeMembers();
      out.key("record").object([&] { out.field("log", record.log).field("seq", record.seq); });
    });
    lines.push_back(out.take());
  };
  const auto addUse = [&](std::string_view type, const Capability& capability,
                          const std::optional<ConnectionLoss>& reason = {}) {
    add(type, [&] { out.field("capability", capabilityId(capability)).fieldIfSet("reason", reason); });
  };

  if (const auto* start = record.as<SessionStarted>()) {
    state.runStartedAt = record.at;
    add("run_started", [&] {
      out.key("spec").object([&] { out.field("name", specName); });
      out.field("source", "claude-code-hooks");
      out.key("args").object(
          [&] { out.field("sessionId", record.session).field("startSource", start->source); });
    });
  } else if (const auto* listed = record.as<CapabilitiesListed>()) {
    for (const Capability& capability : listed->capabilities) addUse("capability_available", capability);
  } else if (const auto* skill = record.as<SkillTyped>()) {
    addUse("capability_invoked", {.kind = CapabilityKind::Skill, .name = skill->name});
  } else if (const auto* call = record.as<ToolCalled>()) {
    addUse(call->lost ? "capability_lost" : "capability_invoked", *call->capability, call->lost);
  } else if (state.runStartedAt) {
    const Count duration = std::max<Count>(0, record.at.ms - state.runStartedAt->ms);
    add("run_finished", [&] { out.field("ok", true).field("durationMs", duration); });
    state.runStartedAt.reset();
  }
  return lines;
}

}  // namespace tacet
