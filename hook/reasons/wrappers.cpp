#include "hook/reasons/wrappers.h"

#include <array>

namespace tacet {
namespace {

constexpr auto kWrappers = std::to_array<Wrapper>({
    {"aws-vault", "exec", 1},
    {"builtin"},
    {"bun", "x"},
    {"bundle", "exec"},
    {"bunx"},
    {"busybox"},
    {"caffeinate"},
    {"chroot", "", 1, RunsOn::Container},
    {"command"},
    {"conda", "run"},
    {"cross-env"},
    {"direnv", "exec", 1},
    {"doas"},
    {"docker", "compose exec", 1, RunsOn::Container},
    {"docker", "compose run", 1, RunsOn::Container},
    {"docker", "exec", 1, RunsOn::Container},
    {"docker", "run", 1, RunsOn::Container},
    {"docker-compose", "exec", 1, RunsOn::Container},
    {"docker-compose", "run", 1, RunsOn::Container},
    {"doppler", "run"},
    {"dotenv"},
    {"env"},
    {"eval", "", 0, RunsOn::ThisMachine, Wrapper::Runs::Script},
    {"exec"},
    {"flock", "", 1},
    {"git", "submodule foreach", 0, RunsOn::ThisMachine, Wrapper::Runs::Script},
    {"hatch", "run"},
    {"ionice"},
    {"kubectl", "exec", 1, RunsOn::OtherMachine},
    {"mise", "exec"},
    {"nice"},
    {"nohup"},
    {"npm", "exec"},
    {"npx"},
    {"op", "run"},
    {"pdm", "run"},
    {"pipenv", "run"},
    {"pipx", "run"},
    {"pkexec"},
    {"pnpm", "dlx"},
    {"pnpm", "exec"},
    {"podman", "exec", 1, RunsOn::Container},
    {"podman", "run", 1, RunsOn::Container},
    {"poetry", "run"},
    {"python", "-m"},
    {"runuser"},
    {"setsid"},
    {"ssh", "", 1, RunsOn::OtherMachine, Wrapper::Runs::Script},
    {"sshpass"},
    {"stdbuf"},
    {"strace"},
    {"sudo"},
    {"time"},
    {"timeout", "", 1},
    {"uv", "run"},
    {"uv", "tool run"},
    {"uvx"},
    {"watch", "", 0, RunsOn::ThisMachine, Wrapper::Runs::Script},
    {"xargs"},
    {"xvfb-run"},
    {"yarn", "dlx"},
    {"yarn", "exec"},
});

/// These package managers run an installed tool by its name alone.
constexpr std::string_view kRunToolsByName = "pnpm yarn bun";
constexpr std::string_view kPackagedTools =
    "rimraf prisma drizzle-kit knex sequelize typeorm wrangler vercel netlify firebase supabase cdk sst "
    "serverless lerna changeset semantic-release release-it vsce eas husky gh-pages";

}  // namespace

std::span<const Wrapper> wrappers() {
  return kWrappers;
}

std::optional<Wrapped> unwrap(std::string_view program, Words arguments) {
  if (program == "command" && lowercased(arguments.front()) == "-v") return std::nullopt;
  for (const Wrapper& wrapper : kWrappers) {
    auto rest =
        wrapper.program == program ? afterSubcommand(wrapper.subcommand, program, arguments) : std::nullopt;
    if (!rest) continue;
    skipOptions(program, *rest);
    for (int operand = 0; operand < wrapper.ownOperands; ++operand) {
      rest->pop();
      skipOptions(program, *rest);
    }
    return Wrapped{wrapper, *rest};
  }
  if (!listed(kRunToolsByName, program)) return std::nullopt;
  skipOptions(program, arguments);
  return listed(kPackagedTools, arguments.front()) ? std::optional(Wrapped{{}, arguments}) : std::nullopt;
}

}  // namespace tacet
