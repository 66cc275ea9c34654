// Databases, volumes, disks and backups. SQL is read in hook/shell_sql.h.

#include "hook/reasons/rules.h"

namespace tacet::data_rules {

using enum CallReason;
constexpr auto kRules = std::to_array<CommandRule>({
    {DataDestroyed, "dropdb dropuser"},
    {DataDestroyed, "mysqladmin", "", "drop"},
    {DataDestroyed, "pg_restore mongorestore", "", "--clean --drop"},
    {DataDestroyed, "redis-cli valkey-cli", "flushall|flushdb|del|unlink"},
    {DataDestroyed, "mongo mongosh", "", "--eval=*dropdatabase*|*.drop(*|*deletemany*|*.remove(*"},
    {DataDestroyed, "bq", "rm"},
    {DataDestroyed, "etcdctl", "del"},
    {DataDestroyed, "kafka-topics kafka-topics.sh", "", "--delete"},
    {DataDestroyed, "rabbitmqctl", "reset|purge_queue|delete_queue"},
    {DataDestroyed, "turso pscale", "db|database destroy|delete"},

    {DataDestroyed, "rails rake", "",
     "db:drop*|db:reset|db:purge|db:truncate_all|db:migrate:reset|db:schema:load"},
    {DataDestroyed, "python", "*manage.py flush|reset_db"},
    {DataDestroyed, "django-admin manage.py", "flush|reset_db"},
    {DataDestroyed, "php",
     "*artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe, *console doctrine:*:drop"},
    {DataDestroyed, "prisma supabase diesel sqlx", "migrate|db|database reset|drop"},
    {DataDestroyed, "prisma", "db push", "--force-reset --accept-data-loss"},
    {DataDestroyed, "mix sequelize sequelize-cli typeorm",
     "ecto.drop|ecto.reset|db:drop|schema:drop|db:migrate:undo:all"},
    {DataDestroyed, "drizzle-kit", "push", "--force"},
    {DataDestroyed, "npm pnpm yarn bun make just", "", "db:reset|db:drop|db-reset|db-drop|reset-db"},
    {DataDestroyed, "rm unlink", "", "*.sqlite|*.sqlite3|*.db", "*test*|*tmp*|*cache*|*thumbs.db",
     Risk::Delete},
    {DataDestroyed, "alembic", "downgrade base"},
    {DataDestroyed, "flyway liquibase dbmate", "clean|dropall|drop-all|drop"},
    {DataDestroyed, "dotnet", "ef database drop"},
    {PrivilegeRaised, "psql mysql mariadb", "", "-c=grant?*|*superuser* -e=grant?*"},

    {DataDestroyed, "docker podman nerdctl", "volume rm|prune", "", "", Risk::Delete},
    {DataDestroyed, "docker podman nerdctl", "system prune, compose down", "-v --volumes"},
    {DataDestroyed, "docker-compose", "down", "-v --volumes"},
    {DataDestroyed, "vagrant virsh", "destroy|undefine"},

    {DataDestroyed, "mkfs mke2fs mkswap blkdiscard shred srm lvremove vgremove"},
    {DataDestroyed, "wipefs sgdisk", "", "-a --all -Z --zap*"},
    {DataDestroyed, "parted", "", "mklabel|rm"},
    {DataDestroyed, "dd", "", "of=/dev/*", "of=/dev/null|of=/dev/std*"},
    {DataDestroyed, "diskutil", "erase*|zerodisk|secureerase"},
    {DataDestroyed, "zfs zpool btrfs cryptsetup", "destroy|luksformat|erase, subvolume delete"},
    {DataDestroyed, "restic borg tmutil", "** forget|prune|delete"},
    {DataDestroyed, "journalctl", "", "--vacuum-*"},

    {kNoReason, "rm remove-item", "", "-r -R --recursive", "", Risk::Destructive},
    {kNoReason, "rimraf", "", "", "", Risk::Destructive},
    {kNoReason, "find", "", "-delete", "", Risk::Destructive},
    {kNoReason, "dd", "", "if=*", "", Risk::Destructive},
    {kNoReason, "rm rmdir unlink remove-item", "", "", "", Risk::Delete},
    {kNoReason, "docker podman", "rm", "", "", Risk::Delete},
});

}  // namespace tacet::data_rules

constinit const std::span<const tacet::CommandRule> tacet::kDataRules = data_rules::kRules;
