#include "store/machine.h"

#include "store/file.h"
#include "store/json.h"
#include "store/json_writer.h"
#include "store/server_state.h"

namespace tacet {
namespace {

std::string descriptionOf(const Layout& replica) {
  return replica.root() + "/machine.json";
}

}  // namespace

Layout Machine::layoutIn(const Layout& server, const Identifier& tenant, const Identifier& id) {
  return Layout(server.machines() + "/" + tenant.text() + "/" + id.text());
}

std::optional<Machine> Machine::load(const Layout& server, const Identifier& tenant, const Identifier& id) {
  const Layout layout = layoutIn(server, tenant, id);
  auto text = readFile(descriptionOf(layout));
  if (!text) return std::nullopt;
  const auto document = JsonDocument::tryParse(std::move(*text));
  const Json root = document ? document->root() : Json();
  const auto keyId = Identifier::parse(root["keyId"].text());
  if (!keyId)
    throw Error(descriptionOf(layout) + " is damaged; restore it from a backup", Error::Failure::Damage);
  return Machine{layout,
                 tenant,
                 id,
                 *keyId,
                 Identifier::parse(root["actorId"].text()),
                 root["ephemeral"].boolean() == true,
                 root["hosted"].boolean() == true,
                 Timestamp::parse(root["retiredAt"].text())};
}

void Machine::save() const {
  JsonWriter out;
  out.object([&] {
    out.field("keyId", keyId).field("actorId", actor).field("ephemeral", ephemeral).field("hosted", hosted);
    out.field("retiredAt", retiredAt);
  });
  replaceFile(descriptionOf(layout), out.text() + "\n", Durability::Synced);
}

std::vector<SessionFile> Machine::sessions() const {
  std::vector<SessionFile> files = layout.listSessions();
  for (SessionFile& file : files) file.from = provenance();
  return files;
}

std::vector<Machine> listMachines(const Layout& server) {
  if (!server.isServers()) return {};
  return ServerState::shared(server)->machinesWithFolders();
}

std::vector<SessionFile> listAllSessions(const Layout& layout) {
  std::vector<SessionFile> files = layout.listSessions();
  for (const Machine& machine : listMachines(layout))
    std::ranges::move(machine.sessions(), std::back_inserter(files));
  return files;
}

}  // namespace tacet
