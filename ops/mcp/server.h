#pragma once

// The Model Context Protocol over JSON-RPC, apart from how its messages travel.

#include "ops/mcp/tool.h"

namespace tacet {

inline constexpr std::size_t kMaxMcpMessageBytes = 1 << 20;

class McpServer {
 public:
  McpServer(std::vector<McpTool> tools, std::size_t pageBytes);

  /// The reply to a message or a batch, on one line. Empty if none is due. It never throws for what it is
  /// sent.
  std::string reply(std::string text);

 private:
  std::string replyToOne(Json message);
  /// These write the result's members.
  void answer(std::string_view method, Json params, JsonWriter& out);
  void initialize(Json params, JsonWriter& out);
  /// The revision that a request names, or else the one agreed on. Empty if it names an unknown one.
  std::string_view revisionOf(Json params) const;
  void describe(const McpTool& tool, JsonWriter& out) const;
  void call(Json params, JsonWriter& out) const;

  bool isStructured(const McpTool& tool) const;

  std::vector<McpTool> tools_;
  std::size_t pageBytes_;
  std::string_view agreed_;    ///< By `initialize`.
  std::string_view revision_;  ///< Of the request in hand.
};

}  // namespace tacet
