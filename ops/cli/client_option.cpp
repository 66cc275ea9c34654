#include "ops/cli/client_option.h"

#include "config/text.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

std::string clientNames() {
  return joined(kRegistrations, ", ", [](const Registration* client) { return nameOf(client->runtime); });
}

}  // namespace

std::vector<Option> withClientOptions(std::string_view unnamed, const std::vector<Option>& others) {
  const std::string help = "One of: " + clientNames() + " (default: " + std::string(unnamed) + ")";
  std::vector<Option> options{{"--client", Option::Takes::Value, help, "NAME"}};
  for (const Registration* client : kRegistrations) {
    const std::string same = "The same as --client " + std::string(nameOf(client->runtime));
    if (!client->flag.empty()) options.push_back({std::string(client->flag), Option::Takes::Nothing, same});
  }
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

std::vector<const Registration*> chosenClients(const Invocation& call) {
  const auto name = call.value("--client");
  const auto named = enumNamed<Runtime>(lowercased(trimmed(name.value_or(""))));
  if (name && std::ranges::count(kRegistrations, named, &Registration::runtime) == 0) {
    throw usageError("--client must be one of: " + clientNames());
  }
  std::vector<const Registration*> chosen;
  for (const Registration* client : kRegistrations) {
    if (client->runtime == named || call.has(client->flag)) chosen.push_back(client);
  }
  if (chosen.size() > 1) throw usageError("name one client only");
  return chosen.empty() ? std::vector(kRegistrations.begin(), kRegistrations.end()) : chosen;
}

}  // namespace tacet
