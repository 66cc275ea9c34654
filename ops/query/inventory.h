#pragma once

// The clients, models, MCP servers, skills and subagents that sessions used.

#include "ops/query/index/uses.h"
#include "ops/query/missing_evidence.h"

namespace tacet {

struct InventoryItem {
  UseKind kind{};  ///< `Client`, `Model`, `McpServer`, `Skill` or `Subagent`.
  Identifier name;
  std::optional<Identifier> version;  ///< Of a client, if it is known.
  Timestamp firstAt;
  Timestamp lastAt;
  Count people = 0;
  Count sessions = 0;
};

struct UsedInventory {
  /// What was only ever refused is left out.
  UsedInventory(Index& index, const Filter& filter, const std::vector<LinkKey>& keys);

  /// A list for each kind, without `missing`.
  void writeMembers(JsonWriter& out) const;

  std::vector<InventoryItem> items;  ///< By kind, name and version.
  MissingEvidence missing;
};

}  // namespace tacet
