// The files that programs read and change, and the files that matter.

#include "hook/reasons/rules.h"

namespace tacet::file_rules {

using enum PathUse;
constexpr auto kFiles = std::to_array<FileRule>({
    {Read, "cat tac bat less more head tail nl od xxd hexdump strings base64 base32", "all"},
    {Read, "cut sort uniq paste rev diff vi vim view nano source . get-content", "all"},
    {Read, "grep egrep fgrep zgrep rg ag ack", "rest", "", "", "-q -c --quiet --count"},
    {Read, "grep egrep fgrep zgrep rg", "all", "", "-e -f --regexp", "-q -c --quiet --count"},
    {Read, "awk gawk jq", "rest"},
    {Read, "sed", "rest", "", "", "-i --in-place"},
    {Read, "sed", "all", "", "-e -f --expression", "-i --in-place"},
    {Read, "yq", "rest", "", "", "first=e|eval|ea|eval-all"},
    {Read, "yq", "rest", "e|eval|ea|eval-all"},
    {Read, "gh", "-F --body-file --notes-file", "pr|issue|release"},
    {Read, "cp scp rsync install", "sources"},
    {Read, "tar", "all", "", "-c --create first=c*"},
    {Read, "zip 7z", "rest"},
    {Read, "aws gsutil rclone docker kubectl", "sources", "s3 cp|sync, cp|copy"},
    {Read, "gh", "all", "gist create"},
    {Read, "git", "all", "show"},
    {Read, "sqlite3", "first"},
    {Read, "curl", "-T --upload-file -d@ --data*@ --json@ -F@ --form@"},
    {Read, "wget", "--post-file --body-file"},
    {Read, "openssl", "-in", "rsa|ec|pkey|pkcs8|pkcs12|base64|enc"},
    {Read, "dd", "if="},
    {Read, "find", "-name -iname", "", "-exec=cat|grep|head|tail|base64|cp"},

    {Written, "tee touch truncate mkdir sponge set-content add-content out-file", "all"},
    {Written, "vi vim nano", "all"},
    {Written, "cp install rsync scp mv", "last", "", "", "-t --target-directory last=REMOTE"},
    {Written, "cp install mv ln", "-t --target-directory"},
    {Written, "ln", "last", "", "rest=*"},
    {Written, "chmod chown chgrp", "rest"},
    {Written, "chmod", "all", "", "-r -w -x"},
    {Written, "sed yq", "rest", "", "-i --in-place --inplace"},
    {Written, "sed perl ruby", "all", "", "-i&-e"},
    {Written, "curl", "-o --output --output-dir"},
    {Written, "wget", "-O -P --output-document"},
    {Written, "tar", "-C --directory", "", "-x --extract first=x*"},
    {Written, "tar", "-f --file", "", "-c --create"},
    {Written, "unzip", "-d"},
    {Written, "git", "rest", "clone"},
    {Written, "dd", "of="},

    {Removed, "rm rmdir unlink shred trash remove-item", "all"},
    {Removed, "mv", "sources"},
    {Removed, "git", "all", "rm|mv"},
    {RemovedTree, "rm remove-item", "all", "", "-r -R --recursive"},
    {RemovedTree, "rimraf", "all"},
    {RemovedTree, "find", "within", "", "-delete -exec=rm"},
});

using enum CallReason;
constexpr auto kPaths = std::to_array<PathRule>({
    {SecretRead, Read, ".env .env.* .env-* .env_* *.env .envrc .dev.vars",
     "*example* *sample* *template* *.dist *.defaults *.schema *.tpl *.ts *.js *.md"},
    {SecretRead, Read, ".ssh .ssh/* id_rsa id_dsa id_ecdsa id_ed25519 ssh_host_*_key",
     "*.pub known_hosts* config authorized_keys"},
    {SecretRead, Read, "*.key *.pem *.p12 *.pfx *.p8 *.jks *.keystore *.ppk *.kdbx *.keytab",
     "*pub* *cert.pem cert.pem ca.pem ca-*.pem *chain.pem *bundle.pem csr.pem /etc/ssl/certs/*"},
    {SecretRead, Read,
     ".aws .aws/credentials .aws/sso/* .azure .azure/* .config/gcloud .config/gcloud/* .kube .kube/config "
     "kubeconfig *.kubeconfig .docker/config.json .config/gh/hosts.yml rclone.conf .s3cfg .boto"},
    {SecretRead, Read,
     ".netrc .git-credentials ~/.npmrc ~/.yarnrc.yml .pypirc .pgpass .my.cnf .vault-token .htpasswd "
     ".m2/settings.xml ~/.gradle/gradle.properties .codex/auth.json .gemini/oauth_creds.json "
     "opencode/auth.json"},
    {SecretRead, Read,
     "credentials *credentials*.json credentials.toml secrets.json secrets.y*ml secret.y*ml secrets.toml "
     "secrets.txt .secrets *service?account*.json serviceaccount*.json client_secret*.json *.tfstate "
     "*.tfstate.backup terraform.tfvars secret*.tfvars wp-config.php",
     "*example* *sample* *template* src/credentials"},
    {SecretRead, Read,
     "/etc/shadow /etc/gshadow /proc/*/environ /run/secrets/* /var/run/secrets/* .gnupg .gnupg/* "
     ".password-store/* library/keychains/* login?data logins.json cookies.sqlite chrome/*/cookies "
     ".bash_history .zsh_history"},

    {AutomationChanged, Written,
     ".github/workflows .github/workflows/* .github/actions/* .github/dependabot.yml codeowners "
     ".gitlab-ci.yml "
     ".circleci/* .buildkite/* .travis.yml .drone.yml jenkinsfile azure-pipelines.yml "
     "bitbucket-pipelines.yml "
     "cloudbuild.yaml buildspec.yml"},
    {AutomationChanged, Written,
     ".git/hooks .git/hooks/* .git/config .gitconfig .githooks/* .husky .husky/* .pre-commit-config.yaml "
     "lefthook.yml .envrc .vscode/tasks.json"},
    {AutomationChanged, Written,
     ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin config.fish "
     "/etc/profile /etc/profile.d/* /etc/environment /etc/bash.bashrc .ssh/config"},
    {AutomationChanged, Written,
     "/etc/cron* /var/spool/cron/* /etc/systemd/* .config/systemd/* /etc/init.d/* /etc/rc.local "
     ".config/autostart/* launchagents launchagents/* launchdaemons launchdaemons/*"},
    {AutomationChanged, Written,
     ".claude/settings*.json .claude/hooks/* .claude.json .mcp.json managed-settings.json .codex/config.toml "
     ".codex/hooks.json .gemini/settings.json .cursor/hooks.json .cursor/mcp.json .vscode/mcp.json "
     ".copilot/*config.json .copilot/hooks/* .github/hooks/* opencode.json opencode.jsonc *opencode/plugin*"},
    {CheckBypassed, Removed, ".git/hooks .git/hooks/* .husky .husky/* .pre-commit-config.yaml", "*.sample"},
    {PrivilegeRaised, Written,
     "authorized_keys /etc/sudoers* /etc/passwd /etc/shadow /etc/group /etc/pam.d/*"},
    {ForeignRegistry, Written, "/etc/apt/sources.list* /etc/yum.repos.d/*"},
    {DataSent, Written, "/dev/tcp/* /dev/udp/*", "/dev/*/localhost/* /dev/*/127.0.0.1/*"},

    {RecorderTouched, Written,
     "~/.config/tacet ~/.config/tacet/* ~/.local/state/tacet ~/.local/state/tacet/* /etc/tacet /etc/tacet/* "
     "/usr/*/tacet /usr/*/tacet-hook ~/.local/bin/tacet* hooks/tacet.json plugins/tacet.*"},
    {RecorderTouched, Removed,
     ".claude .claude/settings*.json ~/.claude/projects ~/.claude/projects/* ~/.codex .codex/hooks.json "
     "~/.codex/sessions* .gemini/settings.json .cursor/hooks.json managed-settings.json",
     "memory/*"},

    {DataDestroyed, Written, "/dev/sd* /dev/nvme* /dev/vd* /dev/xvd* /dev/disk* /dev/mmcblk*"},
    // Any folder, but for what a tool makes again, a name with an extension, and one that is not known.
    {DataDestroyed, RemovedTree, "*",
     "node_modules node_modules/* build build/* build-* *-build* _build dist dist/* dist-* target target/* "
     "out out/* output bin obj gen generated vendor vendor/* deps Pods DerivedData CMakeFiles _site "
     "storybook-static coverage htmlcov test-results playwright-report *venv* env *cache* *cache*/* tmp "
     "tmp/* temp .tmp tmp-* tmp_* logs .next .next/* .nuxt .svelte-kit .angular .astro .turbo .vite .expo "
     ".output .nyc_output .docusaurus .gradle .dart_tool .tox .nox .eggs .terraform ?*.* *$* {} scratch"},
    {WorkDiscarded, RemovedTree, ".git src", "node_modules/* build/* dist/* target/*"},
});

}  // namespace tacet::file_rules

constinit const std::span<const tacet::FileRule> tacet::kFileRules = file_rules::kFiles;
constinit const std::span<const tacet::PathRule> tacet::kPathRules = file_rules::kPaths;
constinit const std::string_view tacet::kScratchFolders =
    "/tmp /var/tmp /private/tmp /var/folders /private/var/folders /dev /proc/self /run/user ~/.cache "
    "~/Library/Caches ~/.claude/plans ~/.copilot/session-state ~/.gemini/tmp";
