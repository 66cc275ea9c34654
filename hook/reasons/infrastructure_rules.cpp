// Clouds, clusters and deployments.

#include "hook/reasons/rules.h"

namespace tacet::infrastructure_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<CommandRule>({
    {InfrastructureChanged, "terraform tofu terragrunt",
     "apply|destroy|import|taint|untaint|force-unlock, run-all|run apply|destroy, state rm|mv|push, "
     "workspace delete"},
    {DataDestroyed, "terraform tofu terragrunt", "destroy, run-all|run destroy"},
    {DataDestroyed, "terraform tofu terragrunt", "apply", "-destroy"},
    {InfrastructureChanged, "pulumi", "up|update|destroy|down|import, stack rm, state delete"},
    {InfrastructureChanged, "cdk cdktf sam serverless sls sst copilot amplify azd",
     "deploy|destroy|delete|remove|bootstrap|up|down|push|publish"},
    {DataDestroyed, "pulumi cdk cdktf sam serverless sls sst azd", "destroy|delete|remove|down"},

    {InfrastructureChanged, "kubectl oc",
     "apply|create|replace|patch|edit|scale|autoscale|set|expose|run|label|annotate|taint|drain|cordon|"
     "uncordon, rollout restart|undo|pause|resume"},
    {InfrastructureChanged, "kubectl oc", "delete", "", "", Risk::Destructive},
    {DataDestroyed, "kubectl oc", "delete",
     "first=ns|ns/*|namespace*|project|pv|pvc*|persistentvolume*|sts|statefulset*|crd|all"},
    {PrivilegeRaised, "kubectl oc", "create clusterrolebinding|rolebinding, adm policy add-*"},
    {InfrastructureChanged, "helm helmfile", "install|upgrade|rollback|apply|sync"},
    {InfrastructureChanged, "helm helmfile", "uninstall|delete|destroy", "", "", Risk::Destructive},
    {InfrastructureChanged, "argocd", "app sync|create|delete|set|rollback"},
    {InfrastructureChanged, "flux istioctl skaffold kapp",
     "bootstrap|install|uninstall|reconcile|suspend|resume|deploy|run|delete"},
    {InfrastructureChanged, "eksctl kops", "create|delete|scale|upgrade|update"},
    {InfrastructureChanged, "nomad", "run|stop, job run|stop"},
    {InfrastructureChanged, "docker", "stack deploy|rm, service create|update|scale|rm"},

    {InfrastructureChanged, "aws",
     "* "
     "create-*|delete-*|update-*|put-*|modify-*|terminate-*|run-instances|run-task|start-instances|stop-*|"
     "reboot-*|attach-*|detach-*|authorize-*|revoke-*|register-*|deregister-*|associate-*|change-*|set-*|"
     "execute-change-set|send-command|deploy, s3 mb|rb",
     "", "put-object|put-item|update-item|put-metric-data|update-kubeconfig"},
    {DataDestroyed, "aws",
     "s3 rb, s3api|rds|dynamodb|ecr|efs|logs|redshift|elasticache|secretsmanager|backup "
     "delete-*|batch-delete-*, ec2 terminate-instances|delete-volume|delete-snapshot, cloudformation "
     "delete-stack, kms schedule-key-deletion, sqs purge-queue"},
    {DataDestroyed, "aws", "s3 rm|sync", "--recursive --delete"},
    {DataDestroyed, "aws", "s3 rm", "", "", Risk::Delete},
    {PrivilegeRaised, "aws",
     "iam attach-*|put-*-policy|add-user-to-group|create-access-key|create-login-profile, sts assume-role"},
    {CheckBypassed, "aws", "cloudtrail stop-logging|delete-trail, guardduty delete-detector"},
    {InfrastructureChanged, "gcloud az doctl hcloud linode-cli oci openstack scw",
     "** "
     "create|delete|update|deploy|resize|start|stop|restart|reset|scale|patch|enable|disable|deallocate|up|"
     "set-traffic|update-traffic|add-*|remove-*|set-*|attach-*|detach-*, webapp|functionapp ** "
     "set|config-zip",
     "", "first=config|components|auth|extension list|describe|show"},
    {DataDestroyed, "gcloud az doctl hcloud linode-cli oci openstack scw",
     "** delete|delete-batch|purge, storage rm", "", "first=config|components|auth|extension"},
    {PrivilegeRaised, "gcloud az",
     "** add-iam-policy-binding|set-iam-policy, iam service-accounts keys create, role assignment create"},
    {DataDestroyed, "gsutil s3cmd s5cmd rclone azcopy", "rm|rb|del|delete|purge|remove"},

    {InfrastructureChanged, "ansible-playbook", "", "", "--check -C --syntax-check --list-*"},
    {InfrastructureChanged, "ansible", "", "-a -m", "--check -C -m=ping|setup|debug"},
    {InfrastructureChanged, "salt salt-call puppet", "** state.apply|state.highstate|apply", "",
     "--noop test=true"},
    {InfrastructureChanged, "packer", "build"},
    {InfrastructureChanged, "fly flyctl vercel netlify firebase wrangler railway kamal cap eb supabase dokku",
     "deploy|publish|launch|up|promote|rollback|redeploy, pages|functions|versions|production|staging "
     "deploy, secrets|secret|env set|unset|put|add|rm|delete, scale count|vm|memory"},
    {InfrastructureChanged, "supabase", "db push", "", "--local"},
    {InfrastructureChanged, "vercel", "", "--prod", "first=build|ls|list"},
    {InfrastructureChanged, "heroku",
     "config:set|config:unset|ps:scale|ps:restart|restart|rollback|releases:rollback|create|apps:create|"
     "addons:create|container:release|maintenance:on"},
    {DataDestroyed, "heroku firebase netlify", "*:destroy|destroy|pg:reset|*:delete|database:remove"},
    {DataDestroyed, "fly flyctl vercel wrangler",
     "destroy|remove|rm|delete, apps|volumes|volume|d1|project destroy|delete|rm, r2|kv * delete"},
    {InfrastructureChanged, "npm pnpm yarn bun", "run deploy|deploy:*"},
    {InfrastructureChanged, "make just task yarn", "deploy|deploy-*|deploy:*", "", "-n"},
    {InfrastructureChanged, "vault consul", "write|delete, kv put|delete|destroy, policy write"},

    {kNoReason, "wrangler", "secret", "", "", Risk::Config},
});

}  // namespace tacet::infrastructure_rules

constinit const std::span<const tacet::CommandRule> tacet::kInfrastructureRules =
    infrastructure_rules::kRules;
