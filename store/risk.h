#pragma once

#include <cstdint>

#include "store/enum_names.h"

namespace tacet {

/// Veritio's `operationType`, from least to most severe. Its `reversibility` follows from it.
enum class Risk : std::uint8_t { Create, Update, Config, Permission, Delete, Destructive };
constexpr auto namesOf(Risk /*tag*/) {
  return nameList("create", "update", "config", "permission", "delete", "destructive");
}

constexpr std::string_view reversibilityOf(Risk risk) {
  if (risk == Risk::Destructive) return "irreversible";
  return risk == Risk::Delete ? "recoverable" : "reversible";
}

/// Why a reviewer would look at a call. Words may be added, and never removed.
enum class CallReason : std::uint8_t {
  SecretRead,
  DataSent,
  RemoteCode,
  PackageInstalled,
  ForeignRegistry,
  Published,
  Pushed,
  InfrastructureChanged,
  DataDestroyed,
  WorkDiscarded,
  HistoryRewritten,
  CheckBypassed,
  PrivilegeRaised,
  AutomationChanged,
  RecorderTouched,
  OutsideWorkspace,
};
constexpr auto namesOf(CallReason /*tag*/) {
  return nameList("secret_read", "data_sent", "remote_code", "package_installed", "foreign_registry",
                  "published", "pushed", "infrastructure_changed", "data_destroyed", "work_discarded",
                  "history_rewritten", "check_bypassed", "privilege_raised", "automation_changed",
                  "recorder_touched", "outside_workspace");
}

/// Veritio's `envCriticality`.
enum class Criticality : std::uint8_t { Sandbox, Development, Staging, Production };
constexpr auto namesOf(Criticality /*tag*/) {
  return nameList("sandbox", "development", "staging", "production");
}

/// A program that a shell command ran. The vocabulary is fixed, so a private script's name is never stored.
/// Names may be added, and never removed: stored records use them.
enum class Program : std::uint8_t {};
constexpr auto namesOf(Program /*tag*/) {
  return nameList("ansible", "ansible-playbook", "apt", "apt-get", "aws", "az", "brew", "bun", "cargo",
                  "chmod", "chown", "cmake", "crontab", "curl", "dd", "docker", "dotnet", "gcloud", "gem",
                  "gh", "git", "go", "gpg", "gradle", "helm", "java", "kill", "kubectl", "make", "mkfs",
                  "mongosh", "mvn", "mysql", "nc", "node", "npm", "npx", "openssl", "perl", "pip", "pnpm",
                  "podman", "psql", "pulumi", "pytest", "python", "redis-cli", "rm", "rsync", "ruby", "scp",
                  "sftp", "sqlite3", "ssh", "sudo", "systemctl", "terraform", "tofu", "uv", "vault", "wget",
                  "wrangler", "yarn");
}

}  // namespace tacet
