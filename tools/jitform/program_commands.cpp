#include "program_commands.hpp"

#include "handover.hpp"
#include "types/fail.hpp"

#include <jitform/process.hpp>
#include <jitform/program.hpp>

#include <CLI/CLI.hpp>

#include <iostream>
#include <memory>

namespace jitform::cli {
namespace {

struct arguments {
  std::string schema;
  sql text;
  std::vector<std::string> targets{"cpu"};
  explain_options sections;
  std::string data_file;

  transform_program build(std::string const& target) const {
    return {schema.empty() ? input_list{} : input_list{parse_inputs(schema)},
            text,
            {.target = target, .compile_only = true}};
  }
};

void add_program_options(CLI::App& command, arguments& given) {
  command.add_option("--schema", given.schema, "The inputs: 'a INTEGER NOT NULL, $rate DOUBLE'");
  command.add_option("--select", given.text.select, "A SQL select list")->required();
  command.add_option("--where", given.text.where, "Keep the rows where this is true");
}

/// Builds the program, and says what that took.
std::string_view compile(arguments const& given, std::string const& target) {
  statistics const before = stats();
  given.build(target);
  statistics const after = stats();
  if (after.compiles > before.compiles) {
    // With nothing left in memory, a second build shows what another process would find.
    set_cache_settings(get_cache_settings());
    given.build(target);
    if (stats().compiles > after.compiles) {
      fail(error_code::io, "the cache could not keep the code. Check JITFORM_CACHE_DIR");
    }
    return "compiled";
  }
  bool const found = after.disk_hits + after.memory_hits > before.disk_hits + before.memory_hits;
  return found ? "already in the cache" : "nothing to compile";
}

/// Only the code that reads the file for a run can tell which specs that run would use.
[[noreturn]] void compile_for_file(arguments const& given, std::vector<std::string> words) {
  words.insert(words.end(), {"--compile-only", "--select=" + given.text.select,
                             "--where=" + given.text.where, "--schema=" + given.schema});
  for (std::string const& target : given.targets) words.push_back("--target=" + target);
  words.insert(words.end(), {"--", given.data_file});
  hand_over(std::move(words));
}

void add_explain(CLI::App& app) {
  auto const given = std::make_shared<arguments>();
  CLI::App& command = *app.add_subcommand("explain", "Show the graph and the plan of a transform");
  add_program_options(command, *given);
  command.add_option("--target", given->targets.front(), "Like cpu, cpu:x86-64-v3 or cuda:sm_90");
  command.add_flag("--source", given->sections.source, "Also show the generated C++");
  command.add_flag("--assembly", given->sections.assembly, "Also show the machine code");
  command.footer(
      "Example:\n"
      "  jitform explain --schema 'p DOUBLE, $rate DOUBLE' --select 'p * (1 - $rate)' --source");
  command.callback([given] {
    std::string const text = given->build(given->targets.front()).explain(given->sections);
    std::cout << text << (text.ends_with('\n') ? "" : "\n");
  });
}

void add_compile(CLI::App& app) {
  auto const given = std::make_shared<arguments>();
  CLI::App& command = *app.add_subcommand("compile", "Compile a transform into the cache");
  add_program_options(command, *given);
  command.add_option("--schema-from", given->data_file, "Take the inputs that a run would find")
      ->type_name("DATA_FILE");
  command
      .add_option("--target", given->targets,
                  "Like cpu:x86-64-v3, cuda:sm_90 or hip:gfx942; repeatable")
      ->allow_extra_args(false);
  command.allow_extras();
  command.footer(
      "With --schema-from, --set and the CSV options of `jitform run` are taken too.\n\n"
      "Examples:\n"
      "  jitform compile --schema 'a INTEGER, b DOUBLE' --select 'a * b' --target cpu:x86-64-v3\n"
      "  jitform compile --schema-from trips.csv --select 'tip / fare AS share'");
  command.callback([given, &command] {
    if (command.count("--schema-from") != 0) compile_for_file(*given, command.remaining());
    if (command.remaining_size() != 0) throw CLI::ExtrasError{command.remaining_for_passthrough()};
    if (command.count("--schema") == 0) throw CLI::RequiredError{"--schema or --schema-from"};
    for (std::string const& target : given->targets) {
      std::string_view const outcome = compile(*given, target);
      std::cout << target << ": " << outcome << '\n';
    }
  });
}

}  // namespace

void add_program_commands(CLI::App& app) {
  add_explain(app);
  add_compile(app);
}

}  // namespace jitform::cli
