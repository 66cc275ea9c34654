#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>

#include "ops/cli/commands.h"
#include "ops/cli/commands/manual.h"
#include "ops/cli/commands/mcp.h"
#include "ops/cli/commands/query.h"
#include "ops/cli/commands/spool.h"
#include "ops/cli/commands/ui.h"
#include "ops/cli/terminal.h"
#include "ops/proof/commands.h"
#include "ops/query/commands.h"
#include "ops/serve/commands.h"
#include "ops/transcript/commands.h"
#include "store/error.h"
#include "store/file.h"

int main(int argc, char** argv) {
  using namespace tacet;
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    occupyStandardDescriptors();
    std::vector<Command> commands{installCommand(), uninstallCommand(), doctorCommand()};
    for (const auto group : {queryCommands, uiCommands, transcriptCommands, proofCommands}) {
      std::ranges::move(group(), std::back_inserter(commands));
    }
    commands.insert(commands.end(),
                    {settleCommand(), spoolCommand(), flushCommand(), serveCommand(), fleetCommand()});
    for (const auto group : {mcpCommands, graphqlCommands})
      std::ranges::move(group(), std::back_inserter(commands));
    addManualCommands(commands);
    const int status = dispatch(commands, argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throwSystemError("write", "the output");
    return status;
  } catch (const Error& error) {
    printError(error.what());
    return error.kind() == Error::Kind::Usage ? 2 : 1;
  } catch (const std::bad_alloc&) {
    printError("out of memory");
    return 1;
  } catch (const std::exception& error) {
    printError(error.what());
    return 1;
  }
}
