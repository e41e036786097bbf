// `jitform explain` and `jitform compile`, which build a program from SQL and run nothing.
// Both work for a target that this machine cannot run.
#pragma once

namespace CLI {
class App;
}

namespace jitform::cli {

/// The subcommands run while `app` parses. A wrong call throws CLI::ParseError, and a failure
/// jitform::error.
void add_program_commands(CLI::App& app);

}  // namespace jitform::cli
