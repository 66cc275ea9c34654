#include "hook/reasons/valued_options.h"

#include "hook/reasons/rules.h"
#include "hook/shell_arguments.h"

namespace tacet {
namespace {

struct ValuedOptionsRow {
  ProgramNames programs;
  std::string_view letters;
  std::string_view names = {};
};

constexpr auto kValuedOptions = std::to_array<ValuedOptionsRow>({
    {"apt apt-get dnf yum", "ot"},
    {"awk gawk", "Fv"},
    {"aws", "",
     "--profile --region --endpoint-url --output --query --acl --exclude --include --storage-class "
     "--sse --content-type --cache-control"},
    {"az", "gno", "--resource-group --name --subscription --query --output"},
    {"cargo", "FjpZ", "--path --root --features --package --manifest-path --target --config --profile"},
    {"conda mamba micromamba", "cnp", "--name --prefix --channel --file"},
    {"cp mv ln install", "gmot", "--target-directory --mode"},
    {"crontab", "u"},
    {"curl", "AbcCdDeEFHKmoTuUwxX",
     "--header --output --request --user --data --data-raw --data-binary --data-urlencode --json --form "
     "--upload-file --write-out --referer --proxy --max-time --retry"},
    {"doas", "uC"},
    {"docker docker-compose podman nerdctl", "ceHlpuvwf",
     "--context --host --config --file --project-name --profile --env --env-file --user --workdir --volume "
     "--mount --name --network --publish --platform --entrypoint --label --cap-add --cap-drop --pid --net "
     "--security-opt --device --gpus --memory --cpus --restart --add-host --hostname --userns"},
    {"dotenv", "ev"},
    {"env", "uC", "--unset --chdir"},
    {"exec", "a"},
    {"flock", "wE", "--timeout"},
    {"gcloud", "", "--project --account --configuration --region --zone --format --filter"},
    {"gem", "v", "--version"},
    {"gh glab", "bfFHqRtX", "--repo --title --body --jq --method"},
    {"git", "cCmF", "--git-dir --work-tree --namespace --config-env --message --branch --depth --source"},
    {"gradle gradlew", "DPpx", "--tests --exclude-task --project-dir"},
    {"grep egrep fgrep zgrep", "ABCefm",
     "--regexp --include --exclude --exclude-dir --max-count --context --after-context --before-context"},
    {"gsutil", "ho"},
    {"helm helmfile", "efn", "--namespace --kube-context --kubeconfig --values --set --environment"},
    {"ionice", "cn", "--class --classdata"},
    {"jq yq", "", "--arg --argjson"},
    {"kubectl oc", "cflnosv",
     "--namespace --context --kubeconfig --cluster --user --server --token --as --as-group --container "
     "--request-timeout --output"},
    {"make", "Cf"},
    {"mkdir", "m"},
    {"mvn mvnw", "", "-pl --projects"},
    {"nice", "n", "--adjustment"},
    {"node", "epr", "--eval --print --require"},
    {"npm", "w", "--prefix --workspace --package --registry --omit --include --loglevel --cache --tag"},
    {"npx", "pw", "--package --workspace --registry"},
    {"perl ruby", "eEIM"},
    {"pip pipx pipenv", "cefirt",
     "--requirement --constraint --editable --index-url --extra-index-url --find-links --target --prefix "
     "--python --trusted-host --cache-dir --timeout --no-binary --only-binary --spec "
     "--root-user-action --progress-bar --upgrade-strategy --retries"},
    {"pnpm bun", "CF", "--dir --cwd --filter --package --registry --reporter --backend"},
    {"pulumi", "Cs", "--stack --cwd"},
    {"python", "cmWX"},
    {"redis-cli valkey-cli", "ahnpu"},
    {"rg", "ABCdefgjmMrtT",
     "--regexp --glob --iglob --type --type-not --max-count --max-depth --max-columns --context "
     "--after-context --before-context --replace --color --sort"},
    {"rsync", "e", "--exclude --include --rsh --exclude-from --files-from"},
    {"runuser", "gu"},
    {"scp sftp", "bcFiJloPS"},
    {"sed", "ef", "--expression"},
    {"ssh", "bBcDeEFiIJlLmoOpQRSwW"},
    {"sshpass", "fp"},
    {"stdbuf", "eio"},
    {"strace", "eops"},
    {"sudo", "CDghprRtTuU", "--user --group --host --prompt --chdir --chroot --role --type"},
    {"tar", "Cf", "--directory --file --exclude"},
    {"time", "fo", "--format --output"},
    {"timeout", "ks", "--kill-after --signal"},
    {"touch", "drt"},
    {"truncate shred", "ns", "--size"},
    {"uv", "cepr",
     "--with --python --project --directory --extra --group --requirement --editable --env-file "
     "--from --index-url --index"},
    {"uvx", "p", "--with --python --from"},
    {"watch", "n", "--interval"},
    {"wget", "oOPU", "--header --output-document"},
    {"wrangler", "ce", "--config --env"},
    {"xargs", "adEILnPs", "--arg-file --delimiter --max-args --max-procs --max-chars"},
    {"yarn", "", "--cwd --registry"},
    {"zip", "x"},
});

}  // namespace

ValuedOptions valuedOptionsOf(std::string_view program) {
  const std::uint64_t mask = ProgramNames::maskOf(program);
  for (const ValuedOptionsRow& row : kValuedOptions) {
    if (row.programs.mayHave(mask) && listed(row.programs.text(), program)) return {row.letters, row.names};
  }
  return {};
}

}  // namespace tacet
