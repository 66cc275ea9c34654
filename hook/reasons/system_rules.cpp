// This machine: its users, its services, its agents and tacet itself.

#include "hook/reasons/rules.h"

namespace tacet::system_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<CommandRule>({
    {PrivilegeRaised, "sudo sudoedit doas su pkexec runuser runas gsudo nsenter visudo setcap"},
    {PrivilegeRaised, "chmod", "", "first=*+*s*|2???|4???|6???|02???|04???|06???|*777|*666|*o+*w*|a+*w*"},
    {PrivilegeRaised, "chown", "", "first=root|root:*|0|0:*"},
    {PrivilegeRaised, "useradd usermod adduser gpasswd passwd chpasswd dseditgroup"},
    {PrivilegeRaised, "setfacl", "", "-m --modify"},
    {PrivilegeRaised, "docker podman nerdctl", "run|create|exec",
     "--privileged --cap-add --pid=host --userns=host --security-opt=*unconfined -v=/:*|*docker.sock* "
     "--volume=/:*|*docker.sock*"},

    {InfrastructureChanged, "systemctl launchctl", "start|stop|restart|reload|kill|reboot|poweroff|kickstart",
     "", "--user"},
    {InfrastructureChanged, "service rc-service", "* start|stop|restart|reload"},
    {InfrastructureChanged, "shutdown reboot poweroff halt"},
    {InfrastructureChanged, "iptables ip6tables", "", "-A -I -D -F -P -X --flush"},
    {InfrastructureChanged, "ufw nft", "allow|deny|enable|disable|delete|reset|add|flush"},
    {InfrastructureChanged, "firewall-cmd", "", "--add-* --remove-*"},

    {CheckBypassed, "setenforce", "0|permissive"},
    {CheckBypassed, "ufw csrutil", "disable"},
    {CheckBypassed, "spctl", "", "--master-disable --global-disable"},
    {CheckBypassed, "xattr", "", "-d&com.apple.quarantine"},
    {CheckBypassed, "claude codex gemini copilot cursor-agent", "",
     "--dangerously-* --yolo --allow-all* --permission-mode=bypasspermissions --approval-mode=yolo "
     "--sandbox=danger-full-access"},
    {CheckBypassed, "codex", "", "-s=danger-full-access -a=never --ask-for-approval=never"},
    {CheckBypassed, "gemini", "", "-y"},

    {AutomationChanged, "crontab", "", "", "-l"},
    {AutomationChanged, "at", "", "*", "-l -c"},
    {AutomationChanged, "systemctl", "enable|disable|mask|unmask|edit|link"},
    {AutomationChanged, "systemd-run", "", "--on-*"},
    {AutomationChanged, "launchctl", "load|unload|bootstrap|bootout|enable|disable|submit"},
    {AutomationChanged, "schtasks", "", "/create|/change|/delete"},
    {AutomationChanged, "pm2", "startup"},
    {AutomationChanged, "claude codex gemini", "mcp add*|remove, config set|add"},

    {RecorderTouched, "tacet",
     "uninstall|erase|prune, key rotate|reset, hold release, missing close, spool pause, spool quarantine "
     "discard, serve pause, serve key revoke, fleet retire, findings review"},
    {RecorderTouched, "pkill killall", "", "*tacet*"},
    {RecorderTouched, "systemctl launchctl", "stop|disable|mask|kill|unload|bootout", "*tacet*"},
    {RecorderTouched, "apt apt-get dnf yum brew", "remove|purge|uninstall", "tacet"},
    {RecorderTouched, "claude", "", "--bare --safe-mode --settings=*disableallhooks*"},

    {kNoReason, "chmod chown chgrp", "", "", "", Risk::Permission},
    {kNoReason, "export", "", "*=*", "", Risk::Config},
});

}  // namespace tacet::system_rules

constinit const std::span<const tacet::CommandRule> tacet::kSystemRules = system_rules::kRules;
