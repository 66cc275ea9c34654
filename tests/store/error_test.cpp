#include "store/error.h"

#include "store/keys.h"
#include "store/proof/exporter.h"
#include "store/proof/notary.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using Failure = Error::Failure;

class Errors : public Sandbox {
 protected:
  static std::optional<Failure> failureOf(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), Error::Kind::Failed);
      return error.failure();
    }
    return std::nullopt;
  }
};

TEST_F(Errors, AKeyThatCannotBeReadIsNotTakenForADamagedOne) {
  writeText(root + "/key", "not a key");
  EXPECT_EQ(failureOf([this] { readKeyFile(root + "/key"); }), Failure::Damage);
  EXPECT_EQ(failureOf([this] { readKeyFile(root + "/key/below"); }), Failure::Io);
}

TEST_F(Errors, AFailedWriteAndAHeldLockAreIo) {
  const File held = openLocked(root + "/file", {});
  EXPECT_EQ(failureOf([&] { openLocked(held.path(), {}); }), Failure::Io);
  EXPECT_EQ(failureOf([&] { File::openToRead(held.path())->write("x"); }), Failure::Io);
}

TEST_F(Errors, AShortenedLogIsDamageToWhoeverSealsOrExportsIt) {
  const auto exportAll = [this] {
    Exporter(layout(), layout().listSessions()).writeBundle([](std::string_view) {});
  };
  recordSession();
  EXPECT_EQ(failureOf(exportAll), Failure::Other) << "nothing is sealed yet";
  ASSERT_EQ(tacet({"settle"}).status, 0);
  EXPECT_EQ(failureOf(exportAll), std::nullopt);

  const std::string log = readText(logPath());
  writeText(logPath(), log.substr(0, log.find('\n') + 1));
  EXPECT_EQ(failureOf(exportAll), Failure::Damage);
  const Settings settings{.dir = layout().root()};
  const Store store(settings);
  EXPECT_EQ(failureOf([&] { Notary(store).seal(Identifier::of(session)); }), Failure::Damage);
}

}  // namespace
}  // namespace tacet::test
