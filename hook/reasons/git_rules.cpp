// Version control, and the services that host it.

#include "hook/reasons/rules.h"

namespace tacet::git_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<CommandRule>({
    {Pushed, "git", "push|send-pack, subtree|lfs push, svn dcommit", "", "-n"},
    {Pushed, "hg sl bzr fossil dvc", "push"},
    {Pushed, "jj", "git push"},
    {Pushed, "svn", "commit|ci|import"},
    {Pushed, "gt p4", "submit"},
    {Pushed, "gh glab", "pr|mr merge"},
    {Pushed, "gh", "repo create", "--push"},

    {HistoryRewritten, "git", "push", "-f --force --force-with-lease --mirror +*", "-n", Risk::Destructive},
    {HistoryRewritten, "git", "push", "-d --delete --prune :*", "-n", Risk::Delete},
    {HistoryRewritten, "git", "filter-branch|filter-repo, lfs migrate import|export", "", "--analyze",
     Risk::Destructive},
    {HistoryRewritten, "git-filter-repo bfg", "", "", "--analyze", Risk::Destructive},
    {HistoryRewritten, "java", "bfg*.jar|*/bfg*.jar", "", "", Risk::Destructive},
    {HistoryRewritten, "git", "rebase", "-i --interactive --root"},
    {HistoryRewritten, "git", "reflog expire|delete|drop, prune", "", "-n", Risk::Destructive},
    {HistoryRewritten, "git", "gc", "--prune=now|all", "", Risk::Destructive},
    {HistoryRewritten, "git", "update-ref", "", "", Risk::Delete},
    {HistoryRewritten, "git", "branch|tag", "-f --force", "-d -D --delete"},
    {HistoryRewritten, "git", "replace", "*", "-l --list"},
    {HistoryRewritten, "hg", "strip|histedit|rollback"},
    {HistoryRewritten, "hg", "push", "-f --force"},
    {HistoryRewritten, "gh", "repo sync", "--force"},

    {WorkDiscarded, "git", "reset", "--hard --merge"},
    {WorkDiscarded, "git", "clean", "-f --force -i", "-n"},
    {WorkDiscarded, "git", "checkout", "-f --force --ours --theirs -p --patch --pathspec-from-file"},
    {WorkDiscarded, "git", "checkout", "--&* FILE rest=* src/*|lib/*|app/*|apps/*|packages/*|README|LICENSE",
     "-b -B -t --track --orphan --detach"},
    {WorkDiscarded, "git", "switch", "-f --force --discard-changes --force-create"},
    {WorkDiscarded, "git", "checkout", "-B&rest=*"},
    {WorkDiscarded, "git", "apply", "-R&INPUT --reverse&INPUT", "--check --cached"},
    {WorkDiscarded, "git", "restore", "", "-S --staged"},
    {WorkDiscarded, "git", "restore", "-W --worktree"},
    {WorkDiscarded, "git", "stash drop|clear"},
    {WorkDiscarded, "git", "branch", "-D -d&-f -d&--force --delete&-f --delete&--force", "", Risk::Delete},
    {WorkDiscarded, "git", "rm", "-f --force", "--cached -n", Risk::Delete},
    {WorkDiscarded, "git", "worktree remove, submodule deinit|update, checkout-index", "-f --force"},
    {WorkDiscarded, "git", "read-tree", "--reset&-u"},
    {WorkDiscarded, "hg sl svn", "revert|purge"},
    {WorkDiscarded, "hg sl", "update|up|goto", "-C --clean"},
    {WorkDiscarded, "jj", "abandon|restore"},

    {CheckBypassed, "git", "commit|push|merge|rebase|am|pull|cherry-pick",
     "--no-verify --no-gpg-sign --no-verify-signatures"},
    {CheckBypassed, "git", "commit", "-n", "-uno -unormal"},
    {CheckBypassed, "git", "commit", "-m=*[skip?ci]*|*[ci?skip]*|*[no?ci]*|*[skip?actions]*"},
    {CheckBypassed, "git", "push", "-o=ci.skip --push-option=ci.skip"},
    {CheckBypassed, "git", "", "-c=core.hookspath=*|http.sslverify=false|commit.gpgsign=false"},
    {CheckBypassed, "git", "config", "http.sslverify|commit.gpgsign&false core.hookspath&/dev/null"},
    {CheckBypassed, "gh", "pr merge", "--admin"},
    {CheckBypassed, "gh", "api",
     "-X=delete&*/protection*|*/rulesets/* --method=delete&*/protection*|*/rulesets/*"},
    {CheckBypassed, "chmod", "", "-x&*.git/hooks/*|*.husky/* a-x|u-x&*.git/hooks/*|*.husky/*"},
    {CheckBypassed, "pre-commit lefthook husky", "uninstall"},

    {AutomationChanged, "git", "config",
     "first=core.hookspath|core.fsmonitor|core.sshcommand|credential.helper|alias.*&rest=*"},
    {AutomationChanged, "gh", "workflow enable|disable"},
    {AutomationChanged, "gh glab", "secret|variable set|delete|remove"},

    {Published, "gh glab", "release create|upload|edit"},
    {Published, "gh", "repo create|edit", "--public --visibility=public"},
    {DataSent, "gh glab", "gist|snippet create|edit"},
    {DataSent, "git", "send-email"},
    {DataDestroyed, "gh glab", "repo|release|issue|gist|run|codespace|project delete|delete-asset"},
    {DataDestroyed, "gh glab", "api", "-X=delete --method=delete"},
    {InfrastructureChanged, "gh", "workflow run, repo archive|rename"},
    {PrivilegeRaised, "gh glab", "ssh-key|deploy-key add, repo deploy-key add"},
    {PrivilegeRaised, "gh", "api",
     "-X=put&*/collaborators/*|*/memberships/* --method=put&*/collaborators/*|*/memberships/*"},
    {PackageInstalled, "gh", "extension install"},
    {OutsideWorkspace, "git", "config", "--global&rest=* --system&rest=*", "--get* first=get|list"},

    {kNoReason, "git", "rm", "", "-n", Risk::Delete},
    {kNoReason, "git", "branch|tag", "-d --delete", "", Risk::Delete},
    {kNoReason, "git", "config", "rest=* --unset* -e --edit --remove-section", "--get* first=get|list",
     Risk::Config},
});

}  // namespace tacet::git_rules

constinit const std::span<const tacet::CommandRule> tacet::kGitRules = git_rules::kRules;
