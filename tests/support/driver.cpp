#include "tests/support/driver.h"

#include "config/text.h"

namespace tacet::test {
namespace {

Strings driverCommand(Client client) {
  return {"node", sourcePath("tests/driver/run.js"), "--client", std::string(nameOf(client))};
}

}  // namespace

std::string DriverSandbox::driverObstacle() const {
  if (run({"node", "-e", "process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)"}).status != 0) {
    return "the real clients need Node 20 or newer";
  }
  if (!pathExists(sourcePath("tests/driver/node_modules/@anthropic-ai/claude-code"))) {
    return "the real clients are not installed: run scripts/deps test";
  }
  const std::string probe = R"sh(PATH=$PATH:/usr/sbin:/sbin; [ "$(id -u)" = 0 ] || user=-r
                               unshare $user -n ip link set lo up)sh";
  return run({"sh", "-c", probe}).status == 0 ? "" : "the real clients need ip(8) and a network namespace";
}

Strings DriverSandbox::scenarios(Client client) const {
  Strings command = driverCommand(client);
  command.emplace_back("--list");
  const std::string listing = run(command).out;
  const auto names = split(listing, '\n');
  return {names.begin(), names.end()};
}

JsonDocument DriverSandbox::drive(Client client, const std::string& scenario, const Strings& options) {
  Strings command = driverCommand(client);
  command.insert(command.end(),
                 {"--scenario", scenario, "--dir", root + "/drive" + std::to_string(++drives_)});
  for (const auto& [name, value] : variables) {
    if (name.starts_with("TACET_") || name.ends_with("SAN_OPTIONS")) {
      command.insert(command.end(), {"--env", name + "=" + value});
    }
  }
  command.insert(command.end(), options.begin(), options.end());
  const RunResult result = run(command);
  if (result.status != 0) throw Error(scenario + " did not complete: " + result.err + result.out);

  JsonDocument manifest = result.json();
  cwd = project = manifest["projectDir"].text();
  home = manifest["homeDir"].text();
  variables["HOME"] = home;
  variables["CLAUDE_CONFIG_DIR"] = home + "/.claude";
  variables["CODEX_HOME"] = home + "/.codex";
  if (const auto id = manifest["runs"].at(0)["sessionId"].string()) session = *id;
  return manifest;
}

}  // namespace tacet::test
