#include "config/settings.h"

#include "config/delivery.h"
#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class SettingsTest : public Sandbox {
 protected:
  Settings load(Variables given = {}) const {
    given.emplace("HOME", home);
    const auto lookUp = [&given](const std::string& name) -> std::optional<std::string> {
      return given.contains(name) ? std::optional(given.at(name)) : std::nullopt;
    };
    return loadSettings(lookUp, managedFile);
  }

  static std::string problems(const Settings& settings) {
    std::string all;
    for (const SettingProblem& problem : settings.problems) all += problem.message + "\n";
    return all;
  }

  std::string managedFile = root + "/managed.toml";
  std::string userFile = home + "/.config/tacet/config.toml";
};

TEST_F(SettingsTest, DefaultsNeedOnlyAHome) {
  const Settings settings = load();
  EXPECT_EQ(settings.dir, home + "/.local/state/tacet");
  EXPECT_EQ(settings.tenantId + settings.actorId + settings.environment, "locallocal_developerdevelopment");
  EXPECT_FALSE(settings.ingest.active);
  EXPECT_EQ(problems(settings), "");
  EXPECT_EQ(load({{"XDG_STATE_HOME", "/state"}}).dir, "/state/tacet");
}

TEST_F(SettingsTest, ManagedBeatsEnvironmentBeatsVeritioBeatsUser) {
  writeText(userFile, "tenant_id = 'user'\nactor_id = 'user'\nenvironment = 'user'\nworkspace_id = 'user'\n");
  writeText(managedFile, "tenant_id = 'managed'\n");
  const Settings settings = load({{"TACET_TENANT_ID", "variable"},
                                  {"TACET_ACTOR_ID", "variable"},
                                  {"VERITIO_ACTOR_ID", "veritio"},
                                  {"VERITIO_ENVIRONMENT", "veritio"}});
  EXPECT_EQ((Strings{settings.tenantId, settings.actorId, settings.environment, settings.workspaceId}),
            (Strings{"managed", "variable", "veritio", "user"}));
  EXPECT_EQ(settings.origins.at(0).origin, managedFile);
  EXPECT_EQ(settings.origins.at(2).origin, "VERITIO_ENVIRONMENT");
}

TEST_F(SettingsTest, FilesWithABomAndCrlfReadTheSame) {
  writeText(root + "/key", "\xEF\xBB\xBFsecret-key\r\n\r\n");
  writeText(userFile,
            "\xEF\xBB\xBF\r\ndir = '~/evidence'\r\ningest_url = 'https://a.example/in'\r\n"
            "ingest_key_file = '" +
                root + "/key'\r\nbackground = false\r\n");
  const Settings settings = load();
  EXPECT_EQ(problems(settings), "");
  EXPECT_EQ(settings.dir, home + "/evidence");
  EXPECT_EQ(settings.ingest.key, "secret-key");
  EXPECT_TRUE(settings.ingest.active);
  EXPECT_FALSE(settings.background);
}

TEST_F(SettingsTest, AConfigFileNamesAPolicyAndPricesFromItsOwnFolder) {
  writeText(userFile, "policy_file = 'policy.toml'\nprices_file = '~/prices.json'\n");
  EXPECT_EQ(load().policyFile, home + "/.config/tacet/policy.toml");
  EXPECT_EQ(load().pricesFile, home + "/prices.json");
  EXPECT_EQ(load({{"TACET_POLICY_FILE", "policy.toml"}}).policyFile, "policy.toml");
}

TEST_F(SettingsTest, ABrokenFileIsNamedByLineAndNotQuoted) {
  writeText(userFile, "tenant_id = 'a'\ningest_key = SECRET\n");
  const std::string said = problems(load());
  EXPECT_TRUE(contains(said, userFile + " line 2")) << said;
  EXPECT_FALSE(contains(said, "SECRET"));
  writeText(userFile, "tenant = 'a'\n");
  EXPECT_TRUE(contains(problems(load()), "unknown setting tenant"));
}

TEST_F(SettingsTest, EachWrongDeliverySettingTurnsDeliveryOffByName) {
  const Variables good{{"TACET_INGEST_URL", "http://127.0.0.1:9/in"}, {"TACET_INGEST_KEY", "SECRET"}};
  EXPECT_TRUE(load(good).ingest.active);
  const std::vector<std::pair<std::string, std::string>> wrong{
      {"TACET_INGEST_URL", ""},
      {"TACET_INGEST_URL", "ftp://a.example"},
      {"TACET_INGEST_URL", "http://a.example"},
      {"TACET_INGEST_URL", "http://127.0.0.1.example"},
      {"TACET_INGEST_URL", "https://user:SECRET@a.example"},
      {"TACET_INGEST_KEY", ""},
      {"TACET_INGEST_KEY", "SECRET\r\nX-Other: 1"},
      {"TACET_INGEST_TIMEOUT_MS", "30001"},
      {"TACET_INGEST_TIMEOUT_MS", "5s"},
      {"TACET_SPOOL_HARD_BATCHES", "0"},
      {"TACET_INGEST_CA_FILE", root + "/missing"}};
  for (const auto& [name, value] : wrong) {
    Variables given = good;
    given[name] = value;
    const Settings settings = load(given);
    EXPECT_FALSE(settings.ingest.active) << name << "=" << value;
    EXPECT_TRUE(contains(problems(settings), name)) << problems(settings);
    EXPECT_FALSE(contains(problems(settings), "SECRET"));
  }
  for (const SettingOrigin& origin : load(good).origins) EXPECT_EQ(origin.value, "(set)");
}

TEST_F(SettingsTest, AKeyFromAFileGoesOnlyWhereThatFileOrAStrongerOneSays) {
  writeText(root + "/key", "SECRET");
  const std::size_t targets = Settings().targets().size();
  for (std::size_t index = 0; index < targets; ++index) {
    const std::string name = Settings().targets()[index]->name;
    if (TargetSettings{name}.takesOnlyAlerts()) continue;  // It is inert outside a server.
    const std::string url = name + "_url = 'https://own.example'\n";
    const std::string key = name + "_key_file = '" + root + "/key'\n";
    const auto delivers = [&](const std::string& managed, const std::string& user, const Variables& given) {
      writeText(managedFile, managed);
      writeText(userFile, user);
      const Settings settings = load(given);
      EXPECT_EQ(contains(problems(settings), "set both in the same place"), settings.activeTargets().empty());
      return !settings.activeTargets().empty();
    };
    const Variables::value_type otherUrl{variableFor(name + "_url"), "https://other.example"};
    SCOPED_TRACE(name);
    EXPECT_TRUE(delivers("", url + key, {}));
    EXPECT_TRUE(delivers(url, key, {otherUrl}));
    EXPECT_TRUE(delivers("", url + key, {otherUrl, {variableFor(name + "_key"), "its-own"}}));
    EXPECT_FALSE(delivers("", url + key, {otherUrl}));
    EXPECT_FALSE(delivers(key, "", {otherUrl}));
    EXPECT_FALSE(delivers(key, url, {}));
    EXPECT_FALSE(delivers("", url + key, {{variableFor(name + "_ca_file"), root + "/key"}}));
  }
  writeText(userFile, "ingest_key_file = '" + root + "/key'\n");
  EXPECT_FALSE(load({{"VERITIO_INGEST_URL", "https://other.example"}}).ingest.active);
}

TEST_F(SettingsTest, TheActorCanNameTheLogin) {
  EXPECT_EQ(load({{"TACET_ACTOR_ID", "corp-{user}"}, {"USER", "dev"}}).actorId, "corp-dev");
  EXPECT_EQ(load({{"TACET_ACTOR_ID", "{user}"}}).actorId, shell("id -un"));
}

}  // namespace
}  // namespace tacet::test
