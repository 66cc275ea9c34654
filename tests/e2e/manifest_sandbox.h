#pragma once

// Compares the evidence of a driven session with the driver's manifest.

#include <algorithm>
#include <set>

#include "store/keys.h"
#include "tests/support/driver.h"

namespace tacet::test {

class ManifestSandbox : public DriverSandbox {
 protected:
  /// Fills `shown`.
  void showRuns(const JsonDocument& manifest) {
    shown.clear();
    const Strings ids = column(manifest["runs"], "sessionId");
    for (const std::string& id : std::set(ids.begin(), ids.end()))
      shown.push_back(tacet({"show", id, "--json"}).json());
  }

  /// One list, from all the sessions.
  std::vector<Json> recorded(std::string_view list) const {
    std::vector<Json> all;
    for (const JsonDocument& each : shown) std::ranges::copy(each[list].items(), std::back_inserter(all));
    return all;
  }

  void expectFiles(const JsonDocument& manifest) const {
    const LinkKey key(ensureKeyFile(layout().linkKey()));
    const auto content = [&key](Json hex) {
      return hex.given() ? key.digest(Linkable::Content, Hash::parse(hex.text()).value()).text() : "";
    };
    std::multiset<Strings> expected;
    std::multiset<Strings> found;
    for (const Json file : manifest["filesChanged"].items()) {
      const std::string path(file["path"].text());
      const std::string action(file["change"].text());
      expected.insert({key.digest(Linkable::Path, path).text(), action, content(file["sha256Before"]),
                       content(file["sha256After"])});
      EXPECT_EQ(column(tacet({"who", path, "--json"}).json().root(), "action"), Strings{action}) << path;
    }
    for (const Json change : recorded("fileChanges")) {
      Strings members;
      for (const char* name : {"path", "action", "before", "after"})
        members.emplace_back(change[name].text());
      found.insert(members);
    }
    EXPECT_EQ(found, expected);
    EXPECT_EQ(shown.front()["commits"].canonical(), manifest["commits"].canonical());
  }

  std::vector<JsonDocument> shown;
};

}  // namespace tacet::test
