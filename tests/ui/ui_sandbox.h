#pragma once

#include <gmock/gmock.h>

#include "tests/support/driver.h"

namespace tacet::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// Markup, a C1 terminal escape and a mark that reverses the line. A reason cannot hold a C0 control.
inline const std::string kOddReason = "<img src=x><marquee>\u009b31m\u202e'&amp;";
inline const std::string kOddReasonShown = R"(<img src=x><marquee>\u009b31m\u202e'&amp;)";

/// A page's section, or "" if none has that title.
std::string cardOf(const std::string& page, const std::string& title);
/// Of its tables, without their headings.
Count rowsIn(const std::string& card);

/// Each is named for its number, as `session7x`, and holds a risky call and a gap.
void addSessions(const Layout& layout, int first, int count);
/// Operators' acts on delivery, in a ledger that exists.
void addPauses(const Layout& layout, int count);

class UiSandbox : public DriverSandbox {
 protected:
  /// Runs a `tacet` command that listens, on any free port. Returns what it announces.
  JsonDocument startListening(std::optional<Process>& process, const std::string& command,
                              const Strings& options = {});
  void startUi(const Strings& options = {});
  /// Expects success.
  void operate(const Strings& arguments) const;
  /// The page, from a run that must end with `status`.
  std::string report(Strings options = {}, int status = 0) const;

  std::optional<Process> ui;
  std::string url;  ///< As it is printed.
  std::string origin;
  std::string token;
};

}  // namespace tacet::test
