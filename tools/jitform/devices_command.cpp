#include "devices_command.hpp"

#include "backend/backend.hpp"
#include "cache_text.hpp"

#include <jitform/device.hpp>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <array>
#include <iostream>

namespace jitform::cli {
namespace {

using json = nlohmann::ordered_json;

struct machine_report {
  std::vector<std::string_view> cpu_targets;
  std::array<gpu_report, 2> gpus{inspect_gpus(device_kind::cuda), inspect_gpus(device_kind::hip)};

  machine_report() {
    for (backend const* each : backends_for("cpu")) cpu_targets.push_back(each->target());
  }
};

char const* name_of(device_kind kind) { return kind == device_kind::cuda ? "cuda" : "hip"; }

json unless_empty(std::string const& text) { return text.empty() ? json{} : json(text); }

std::string as_json(machine_report const& report) {
  json all;
  all["cpu"]["targets"] = report.cpu_targets;
  for (gpu_report const& gpu : report.gpus) {
    json& entry = all[name_of(gpu.kind)];
    entry["compiler"] = unless_empty(gpu.compiler);
    entry["compiler_problem"] = unless_empty(gpu.compiler_problem);
    entry["devices"] = json::array();
    for (device_description const& device : gpu.devices) {
      entry["devices"].push_back({{"index", device.id.index},
                                  {"name", device.name},
                                  {"target", device.target},
                                  {"memory_bytes", device.memory_bytes}});
    }
    entry["device_problem"] = unless_empty(gpu.device_problem);
  }
  // A path in a message may be any bytes.
  return all.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

std::string as_text(machine_report const& report) {
  text_table table{"lll"};
  table.add({"cpu", "targets", fmt::format("{}", fmt::join(report.cpu_targets, ", "))});
  for (gpu_report const& gpu : report.gpus) {
    table.add({name_of(gpu.kind), "compiler",
               one_line(gpu.compiler.empty() ? "none: " + gpu.compiler_problem : gpu.compiler)});
    if (gpu.devices.empty()) table.add({"", "devices", one_line("none: " + gpu.device_problem)});
    for (device_description const& device : gpu.devices) {
      table.add({"", fmt::format("device {}", device.id.index),
                 fmt::format("{}, {}, {}", one_line(device.name), device.target,
                             human_size(device.memory_bytes))});
    }
  }
  return table.str();
}

}  // namespace

void add_devices_command(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("devices", "List the devices and compilers, and say what is missing");
  command.add_flag("--json")->description("Print JSON");
  command.footer(
      "A compiler is enough to fill the cache for a GPU, and a device to run from it.\n\n"
      "Example:\n"
      "  JITFORM_NVRTC=/opt/cuda/lib64/libnvrtc.so.13 jitform devices");
  command.callback([&command] {
    machine_report const report;
    std::cout << (command.count("--json") != 0 ? as_json(report) : as_text(report));
  });
}

}  // namespace jitform::cli
