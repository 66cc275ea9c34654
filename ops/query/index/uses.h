#pragma once

// What a session used and did that a policy or an inventory asks about, summed up so that neither reads a
// log.

#include "store/session.h"

namespace tacet {

enum class UseKind : std::uint8_t {
  Client,
  Version,  ///< Of the client.
  Model,
  McpServer,
  Skill,
  Subagent,
  Mode,
  Reason,       ///< Or a label.
  Class,        ///< The grave risk of calls that were recorded without reasons.
  AwaitedModel  ///< Beside the model `unknown`, until the first turn ends and its transcript can name it.
};
constexpr auto namesOf(UseKind /*tag*/) {
  return nameList("client", "version", "model", "mcp_server", "skill", "subagent", "mode", "reason", "class",
                  "awaited_model");
}

/// Stands for a client, version, model or server that the evidence does not name.
inline constexpr std::string_view kUnknownName = "unknown";

/// How many calls ended in each way, by `CallStatus`.
using CallEndings = std::array<Count, kNames<CallStatus>.size()>;

/// All of one session's uses of one thing.
struct Use {
  UseKind kind{};
  Identifier name;
  Identifier actorId;  ///< At the first.
  Position first;
  Timestamp lastAt;
  Count count = 0;  ///< It never falls as the log grows.
  CallEndings endings{};

  static void state(auto& r, auto& each) {
    each(r.kind, r.name, r.actorId, r.first, r.lastAt, r.count, r.endings);
  }
};

/// Nothing unless it is an MCP tool's call.
std::optional<Identifier> mcpServerOf(const ToolCall& call);

/// Whether the call could have a reason, and was recorded by something that gave none.
bool predatesReasons(const ToolCall& call, const Session& session);

class UseCollector {
 public:
  void add(const Record& record);
  /// Counts calls and responses, each of which must be given once. `soFar` is the fold's session.
  void count(const Session& part, const Session& soFar);
  std::vector<Use> finish(const Session& session, const SessionFile& file);

  static void state(auto& r, auto& each) {
    each(r.uses_, r.responses_, r.actors_, r.requests_, r.calls_, r.turnEnded_);
  }

 private:
  Use& note(UseKind kind, std::string_view name, const Position& position, Count times = 1);
  void noteCall(const ToolCall& call, const Session& session);
  void noteMode(const std::optional<PermissionMode>& mode, const Position& position);
  void noteClientAndModels(const Session& session);

  std::map<std::pair<UseKind, std::string>, Use> uses_;
  std::map<Identifier, Use> responses_;  ///< By model.
  std::map<Count, Identifier> actors_;   ///< From each `seq` on.
  std::map<Count, std::pair<Position, EventObserved>> requests_;
  Count calls_ = 0;
  bool turnEnded_ = false;
};

}  // namespace tacet
