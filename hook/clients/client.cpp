#include <algorithm>

#include "config/settings.h"
#include "hook/clients/table.h"

namespace tacet {

const Client& clientOf(Runtime runtime) {
  return **std::ranges::find(kClients, runtime, &Client::runtime);
}

const EventType& Client::eventNamed(std::string_view name) const {
  static constexpr EventType kUnknown{"", EventKind::Unknown};
  for (const auto types : {events, eventTypes()}) {
    const auto found = std::ranges::find(types, name, &EventType::name);
    if (found != types.end()) return *found;
  }
  return kUnknown;
}

std::string Client::folder(const std::string& configured) const {
  if (!configured.empty()) return configured;
  if (const auto moved = processVariable(std::string(folderVariable)))
    return folderInVariable.empty() ? *moved : *moved + "/" + std::string(folderInVariable);
  const auto home = processVariable("HOME");
  return home ? *home + "/" + std::string(folderName) : "";
}

HookEvent readEvent(Json payload) {
  const auto* marked = std::ranges::find_if(
      kClients, [payload](const Client* client) { return client->sent != nullptr && client->sent(payload); });
  const Client& client = marked == kClients.end() ? clientOf(kDefaultRuntime) : **marked;
  return client.read(client, payload);
}

HookEvent readEvent(Json payload, std::optional<Runtime> sender) {
  if (!sender || clientOf(*sender).read == nullptr) return readEvent(payload);
  return clientOf(*sender).read(clientOf(*sender), payload);
}

std::span<const EventType> eventTypes() {
  return clientOf(kDefaultRuntime).events;
}

const EventType& eventTypeNamed(std::string_view name) {
  return clientOf(kDefaultRuntime).eventNamed(name);
}

}  // namespace tacet
