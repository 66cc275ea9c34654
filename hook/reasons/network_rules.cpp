// Programs that send data to another machine.

#include "hook/reasons/rules.h"

namespace tacet::network_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<CommandRule>({
    {DataSent, "curl", "", "-d -F -T --data* --form* --json --upload-file", "LOCAL -G --get --unix-socket"},
    {DataSent, "wget", "", "--post-data --post-file --body-data --body-file", "LOCAL"},
    {DataSent, "http https xh", "", "first=post|put|patch -f --form rest=*@* INPUT", "LOCAL"},
    {DataSent, "invoke-webrequest invoke-restmethod iwr irm", "", "-body -infile", "LOCAL"},
    {DataSent, "scp rsync", "", "last=REMOTE", "-n"},
    {DataSent, "ssh nc ncat netcat telnet sftp ftp", "", "INPUT", "LOCAL -z -l"},
    {DataSent, "sftp", "", "-b"},
    {DataSent, "lftp", "", "-e=*put*|*mirror?-R* -c=*put*|*mirror?-R*"},
    {DataSent, "socat", "", "tcp:*|tcp4:*|tcp-connect:*|openssl:*|udp:*", "*:localhost:*|*:127.0.0.1:*"},
    {DataSent, "aws", "s3 cp|sync|mv", "last=REMOTE"},
    {DataSent, "aws", "s3api put-object, ses|sesv2 send-*, sns publish"},
    {DataSent, "gsutil gcloud", "cp|rsync|mv, storage cp|rsync|mv, compute scp", "last=REMOTE"},
    {DataSent, "az", "storage ** upload|upload-batch"},
    {DataSent, "rclone azcopy s3cmd s5cmd kubectl", "copy|copyto|sync|move|put|cp", "last=REMOTE"},
    {DataSent, "mc", "cp|mirror|mv|put|pipe", "last=*/*", "last=.*|/*|~*"},
    {DataSent, "python node", "",
     "-c=*requests.post*|*requests.put*|*httpx.post* -e=*fetch(*post*|*axios.post*",
     "-c=*localhost*|*127.0.0.1* -e=*localhost*|*127.0.0.1*"},
    {DataSent, "wrangler", "r2 object put"},
    {DataSent, "mail mailx mutt sendmail msmtp swaks", "", "*@* -t --to"},
    {DataSent, "croc wormhole ffsend", "send|upload"},
    {DataSent, "pastebinit lt localtunnel"},
    {DataSent, "ngrok cloudflared tailscale", "http|tcp|tunnel|funnel"},
    {DataSent, "ssh", "", "-R"},

    {RemoteCode, "nc ncat netcat", "", "-e --exec --sh-exec"},
    {RemoteCode, "socat", "", "exec:*|system:*"},
    {RemoteCode, "python node ruby", "",
     "-c=*exec(*urlopen*|*exec(*requests.get* -e=*eval*fetch(*|*fetch(*eval*|*eval*http*"},
    {RemoteCode, "kubectl", "apply|create", "-f=URL"},

    {CheckBypassed, "curl", "", "-k --insecure", "LOCAL"},
    {CheckBypassed, "wget", "", "--no-check-certificate", "LOCAL"},
    {CheckBypassed, "ssh scp sftp", "", "-o=stricthostkeychecking?no"},
    {CheckBypassed, "kubectl helm aws podman", "",
     "--insecure-skip-tls-verify --no-verify-ssl --tls-verify=false"},
    {DataDestroyed, "curl", "", "-X=delete --request=delete", "LOCAL"},
    {DataDestroyed, "http https xh", "delete", "", "LOCAL"},
    {DataDestroyed, "rsync", "", "--delete*&last=REMOTE", "-n"},
    {PrivilegeRaised, "ssh-copy-id"},
});

}  // namespace tacet::network_rules

constinit const std::span<const tacet::CommandRule> tacet::kNetworkRules = network_rules::kRules;
