#include "hook/shell_arguments.h"

#include <array>

namespace tacet {
namespace {

/// The options of a program whose value is the next word, and so is neither a subcommand nor a program.
/// Case matters here alone: `ssh -C` takes no value and `ssh -c` does.
struct ValuedOptions {
  std::string_view program;
  std::string_view letters;
  std::string_view names;
};

constexpr std::string_view kContainerOptions =
    "--context --host --config --file --project-name --profile --env --env-file --user --workdir --volume "
    "--mount --name --network --publish --platform --entrypoint --label";

constexpr auto kValuedOptions = std::to_array<ValuedOptions>({
    {"aws", "", "--profile --region --endpoint-url --output"},
    {"doas", "uC", ""},
    {"docker", "cefHlpuvw", kContainerOptions},
    {"docker-compose", "efpuvw", kContainerOptions},
    {"env", "uC", "--unset --chdir"},
    {"exec", "a", ""},
    {"flock", "wE", "--timeout"},
    {"git", "cC", "--git-dir --work-tree --namespace --config-env"},
    {"ionice", "cn", "--class --classdata"},
    {"kubectl", "cnsv",
     "--namespace --context --kubeconfig --cluster --user --server --token --as --as-group --container "
     "--request-timeout"},
    {"nice", "n", "--adjustment"},
    {"npm", "w", "--prefix --workspace --package"},
    {"npx", "pw", "--package --workspace"},
    {"pnpm", "CF", "--dir --filter --package"},
    {"podman", "ceflpuvw", kContainerOptions},
    {"ssh", "bBcDeEFiIJlLmoOpQRSwW", ""},
    {"stdbuf", "eio", ""},
    {"sudo", "CDghprRtTuU", "--user --group --host --prompt --chdir --chroot --role --type"},
    {"time", "fo", "--format --output"},
    {"timeout", "ks", "--kill-after --signal"},
    {"uv", "p", "--with --python --project --directory --extra --group"},
    {"uvx", "p", "--with --python --from"},
    {"watch", "n", "--interval"},
    {"wrangler", "ce", "--config --env"},
    {"xargs", "adEILnPs", "--arg-file --delimiter --max-args --max-procs --max-chars"},
    {"yarn", "", "--cwd"},
});

bool takesNextWord(std::string_view program, std::string_view option) {
  const auto* valued = std::ranges::find(kValuedOptions, program, &ValuedOptions::program);
  if (valued == kValuedOptions.end()) return false;
  if (option.starts_with("--")) return listed(valued->names, option);
  return option.find_first_of(valued->letters) == option.size() - 1;  // Any earlier, the value is attached.
}

}  // namespace

bool listed(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (takeUntil(list, ' ') == word) return true;
  }
  return false;
}

void skipOptions(std::string_view program, Words& words) {
  while (words.front().starts_with('-')) {
    const std::string_view option = words.pop();
    if (option == "--") return;
    if (takesNextWord(program, option)) words.pop();
  }
}

std::optional<Words> afterSubcommand(std::string_view subcommand, std::string_view program, Words arguments) {
  while (!subcommand.empty()) {
    const std::string_view expected = takeUntil(subcommand, ' ');
    if (!expected.starts_with('-')) skipOptions(program, arguments);
    if (lowercased(arguments.pop()) != expected) return std::nullopt;
  }
  return arguments;
}

}  // namespace tacet
