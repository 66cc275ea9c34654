// Programs that print a secret. The files that hold one are in file_rules.cpp.

#include "hook/reasons/rules.h"

namespace tacet::secret_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<CommandRule>({
    {SecretRead, "printenv", "", "", "*"},
    {SecretRead, "printenv", "", "SECRET"},
    {SecretRead, "env export", "", "", "*"},
    {SecretRead, "set", "", "", "* -*"},
    {SecretRead, "declare typeset", "", "-x -p", "*"},
    {SecretRead, "gh glab fly flyctl heroku", "auth token, auth:token"},
    {SecretRead, "gh glab", "auth status", "-t --show-token"},
    {SecretRead, "git", "credential fill, credential-* get"},
    {SecretRead, "npm", "token create, config get *_auth*"},
    {SecretRead, "aws",
     "secretsmanager *get-secret-value, sts get-session-token, ecr get-login*, kms decrypt, configure "
     "export-credentials, configure get *secret*|*token*, codeartifact get-authorization-token, eks "
     "get-token"},
    {SecretRead, "aws", "ssm get-parameter*", "--with-decryption"},
    {SecretRead, "gcloud", "auth ** print-*-token, secrets versions access"},
    {SecretRead, "az",
     "keyvault secret show|download, account get-access-token, ** keys list, ** credential show, ** "
     "show-connection-string"},
    {SecretRead, "kubectl oc", "get secret|secrets|secret/*|secrets/*", "-o --output --template",
     "-o=name|wide"},
    {SecretRead, "kubectl oc", "config view", "--raw --flatten"},
    {SecretRead, "kubectl", "create token"},
    {SecretRead, "vault bao", "read, kv get, print token"},
    {SecretRead, "op", "read|inject, item|document get"},
    {SecretRead, "bw lpass pass gopass keyring secret-tool", "get|show|export|lookup"},
    {SecretRead, "pass gopass", "*/*"},
    {SecretRead, "security", "find-*-password|dump-keychain|export"},
    {SecretRead, "doppler infisical", "secrets|export", "", "set|delete --only-names"},
    {SecretRead, "heroku", "config|config:get|pg:credentials:url"},
    {SecretRead, "vercel netlify", "env pull, env:get"},
    {SecretRead, "sops age gpg gpg2", "", "-d --decrypt --export-secret-* first=decrypt"},
    {SecretRead, "ansible-vault", "view|decrypt"},
    {SecretRead, "rails", "credentials:show"},
    {SecretRead, "terraform tofu", "state pull, output SECRET"},
    {SecretRead, "terraform tofu", "output", "-json", "*"},
    {SecretRead, "pulumi", "", "--show-secrets"},
    {SecretRead, "docker podman", "** inspect", "--format=*.env* -f=*.env*"},
    {SecretRead, "python", "",
     "-c=*print(os.*env*_token*|*print(os.*env*_key*|*print(os.*env*secret*|*print(os.*env*password*"},
    {SecretRead, "node", "",
     "-e=*log(process.env*_token*|*log(process.env*_key*|*log(process.env*secret*|*log(process.env*"
     "password*"},
    {SecretRead, "getent", "shadow"},
    {SecretRead, "curl wget", "",
     "*169.254.169.254*credentials*|*/service-accounts/*/token*|*/identity/oauth2/token*"},
    {SecretRead, "python node", "",
     "-c=*print(os.environ)*|*print(dict(os.environ* -e=*log(process.env)* -p=process.env"},
});

}  // namespace tacet::secret_rules

constinit const std::span<const tacet::CommandRule> tacet::kSecretRules = secret_rules::kRules;
