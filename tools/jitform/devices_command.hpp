// `jitform devices`: the targets that this machine can run and compile for, and why not the others.
#pragma once

namespace CLI {
class App;
}

namespace jitform::cli {

/// What is missing is its answer, not its failure: the status is 0 on a machine without a GPU.
void add_devices_command(CLI::App& app);

}  // namespace jitform::cli
