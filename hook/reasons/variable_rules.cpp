// Variables that turn a check off, or change where something comes from or goes.

#include "hook/reasons/rules.h"

namespace tacet::variable_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<VariableRule>({
    {CheckBypassed, "husky=0 husky_skip_hooks=* lefthook=0|false lefthook_exclude=* overcommit_disable=*"},
    {CheckBypassed, "skip=*", "git"},
    {CheckBypassed,
     "git_ssl_no_verify=* node_tls_reject_unauthorized=0 pythonhttpsverify=0 gosumdb=off goinsecure=*"},
    {ForeignRegistry, "npm_config_registry|yarn_registry|yarn_npm_registry_server|goproxy=FOREIGN"},
    {ForeignRegistry, "pip_*index_url|uv_*index*|cargo_registries_*_index=FOREIGN"},
    {RecorderTouched, "tacet_*|veritio_*=*", "export claude codex gemini copilot opencode cursor-agent"},
});

}  // namespace tacet::variable_rules

constinit const std::span<const tacet::VariableRule> tacet::kVariableRules = variable_rules::kRules;
