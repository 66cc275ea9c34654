#include "ops/query/inventory.h"

#include "ops/query/index/index.h"

namespace tacet {

UsedInventory::UsedInventory(Index& index, const Filter& filter, const std::vector<LinkKey>& keys)
    : missing(missingFromCalls(index, filter, keys, false)) {
  struct Tally {
    InventoryItem item;
    std::set<std::pair<Identifier, Identifier>> people;  ///< Each with their tenant.
  };
  std::map<std::tuple<UseKind, Identifier, std::optional<Identifier>>, Tally> tallies;
  for (const auto& [file, logId, runtime, use] : index.uses(
           filter,
           {UseKind::Version, UseKind::Model, UseKind::McpServer, UseKind::Skill, UseKind::Subagent})) {
    if (use.endings[static_cast<std::size_t>(CallStatus::Refused)] == use.count) continue;
    InventoryItem item{use.kind, use.name, std::nullopt, use.first.at, use.lastAt};
    if (use.kind == UseKind::Version) {
      item.kind = UseKind::Client;
      item.name = Identifier::of(runtime ? nameOf(*runtime) : kUnknownName);
      if (use.name.text() != kUnknownName) item.version = use.name;
    }
    Tally& tally = tallies.try_emplace({item.kind, item.name, item.version}, Tally{item}).first->second;
    tally.people.emplace(use.actorId, file.from ? file.from->tenant : Identifier());
    tally.item.firstAt = std::min(tally.item.firstAt, item.firstAt);
    tally.item.lastAt = std::max(tally.item.lastAt, item.lastAt);
    tally.item.people = std::ssize(tally.people);
    ++tally.item.sessions;
  }
  for (auto& [key, tally] : tallies) items.push_back(std::move(tally.item));
}

void UsedInventory::writeMembers(JsonWriter& out) const {
  const auto list = [&](std::string_view member, UseKind kind) {
    out.key(member).array([&] {
      for (const InventoryItem& item : items) {
        if (item.kind != kind) continue;
        out.object([&] {
          out.field("name", item.name);
          if (kind == UseKind::Client) out.field("version", item.version);
          out.field("firstUsedAt", item.firstAt).field("lastUsedAt", item.lastAt);
          out.field("people", item.people).field("sessions", item.sessions);
        });
      }
    });
  };
  list("clients", UseKind::Client);
  list("models", UseKind::Model);
  list("mcpServers", UseKind::McpServer);
  list("skills", UseKind::Skill);
  list("subagents", UseKind::Subagent);
}

}  // namespace tacet
