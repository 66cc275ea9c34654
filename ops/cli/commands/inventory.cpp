#include "ops/query/inventory.h"

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/index/index.h"

namespace tacet {
namespace {

void printInventory(const UsedInventory& inventory) {
  Table table({"KIND", "NAME", "FIRST USE (UTC)", "LAST USE (UTC)", "PEOPLE", "SESSIONS"});
  for (const InventoryItem& item : inventory.items) {
    table.add({nameOf(item.kind),
               abbreviated(item.name.text()) + (item.version ? " " + abbreviated(item.version->text()) : ""),
               formatTime(item.firstAt), formatTime(item.lastAt), item.people, item.sessions});
  }
  table.print();
}

int listInventory(const Invocation& call) {
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  Index index(call.layout());
  const UsedInventory inventory(index, filter, call.linkKeys());
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      inventory.writeMembers(out);
      inventory.missing.writeMember(out);
    });
  } else if (inventory.items.empty()) {
    printNoMatch(call, index, "No session matches.");
  } else {
    printInventory(inventory);
  }
  return reportMissing(inventory.missing);
}

}  // namespace

Command inventoryCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Events);
  options.push_back(jsonOption());
  return {"inventory", "List the clients, models, MCP servers, skills and subagents in use", options,
          listInventory};
}

}  // namespace tacet
