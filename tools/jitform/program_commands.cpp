#include "program_commands.hpp"

#include "columns/place.hpp"
#include "compile_ahead.hpp"
#include "files.hpp"
#include "handover.hpp"
#include "interruption.hpp"
#include "limit_setting.hpp"
#include "printable.hpp"
#include "program/saved.hpp"

#include <jitform/error.hpp>
#include <jitform/program.hpp>

#include <CLI/CLI.hpp>

#include <iostream>
#include <memory>

namespace jitform::cli {
namespace {

void write_saved(std::string const& path, std::string_view saved) {
  write_file(path, std::as_bytes(std::span{saved}));
}

struct arguments {
  std::string schema;
  sql text;
  std::vector<std::string> targets{"cpu"};
  explain_options sections;
  std::string data_file;
  std::optional<std::string> saved;  // What --program holds, read once since it may be a pipe.
  load_options loading;
  limits bounds;
  std::optional<std::string> save_as;

  transform_program build(std::string const& target) const {
    interruption const signals;
    program_options const options{
        .target = target, .limits = bounds, .compile_only = true, .stop = signals.token()};
    if (saved) return load(*saved, loading, options);
    return {schema.empty() ? input_list{} : input_list{parse_inputs(schema)}, text, options};
  }
};

void add_limit_option(CLI::App& command, limits& bounds) {
  auto const read = [&bounds](std::vector<std::string> const& settings) {
    try {
      for (std::string const& setting : settings) set_limit(bounds, setting);
    } catch (error const& cause) {
      throw CLI::ValidationError{"--limit", cause.what()};
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--limit", read,
                                                     "Set " + std::string{limit_names})
      ->type_name("NAME=NUMBER")
      ->allow_extra_args(false);
}

void add_program_options(CLI::App& command, arguments& given) {
  auto* const schema = command.add_option("--schema", given.schema,
                                          "The inputs: 'a INTEGER NOT NULL, $rate DOUBLE'");
  auto* const select = command.add_option("--select", given.text.select, "A SQL select list");
  auto* const where =
      command.add_option("--where", given.text.where, "Keep the rows where this is true");
  auto* const program = command.add_option("--program", "A saved program, in place of those three")
                            ->type_name("FILE")
                            ->excludes(schema)
                            ->excludes(select)
                            ->excludes(where);
  command.add_flag("--allow-native-code", given.loading.allow_native_code, "Accept a UDF in it")
      ->needs(program);
  add_limit_option(command, given.bounds);
}

void read_program_options(CLI::App const& command, arguments& given) {
  if (command.count("--program") != 0) {
    given.saved = read_saved(command["--program"]->as<std::string>(), given.bounds.saved_bytes);
  } else if (command.count("--select") == 0) {
    throw CLI::RequiredError{"--select or --program"};
  }
}

/// Only the code that reads the file for a run can tell which specs that run would use.
[[noreturn]] void compile_for_file(arguments const& given, CLI::App const& command) {
  std::vector<std::string> words = command.remaining();
  for (std::string const& limit : command["--limit"]->results())
    words.push_back("--limit=" + limit);
  words.insert(words.end(), {"--compile-only", "--select=" + given.text.select,
                             "--where=" + given.text.where, "--schema=" + given.schema});
  for (std::string const& target : given.targets) words.push_back("--target=" + target);
  if (given.save_as) words.push_back("--save=" + *given.save_as);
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
  command.callback([given, &command] {
    read_program_options(command, *given);
    std::string const text = given->build(given->targets.front()).explain(given->sections);
    std::cout << printable(text) << (text.ends_with('\n') ? "" : "\n");
  });
}

void add_compile(CLI::App& app) {
  auto const given = std::make_shared<arguments>();
  CLI::App& command = *app.add_subcommand("compile", "Compile a transform into the cache");
  add_program_options(command, *given);
  command.add_option("--schema-from", given->data_file, "Take the inputs that a run would find")
      ->type_name("DATA_FILE")
      ->excludes("--program");
  command
      .add_option("--save", given->save_as, "Also write the program, which loads for any target")
      ->type_name("FILE");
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
    read_program_options(command, *given);
    if (command.count("--schema-from") != 0) compile_for_file(*given, command);
    if (command.remaining_size() != 0) throw CLI::ExtrasError{command.remaining_for_passthrough()};
    if (!given->saved && command.count("--schema") == 0)
      throw CLI::RequiredError{"--schema or --schema-from"};
    for (std::string const& target : given->targets) {
      std::string_view const outcome = compile_ahead([&] { given->build(target); });
      std::cout << target << ": " << outcome << '\n';
    }
    if (given->save_as) write_saved(*given->save_as, given->build(given->targets.front()).save());
  });
}

void add_convert(CLI::App& app) {
  struct conversion {
    std::string from;
    std::optional<std::string> to;
    save_options saving;
    limits bounds;
  };
  auto const given = std::make_shared<conversion>();
  CLI::App& command = *app.add_subcommand("convert", "Write a saved program in another version");
  command.add_option("FILE", given->from, "A saved program")->required();
  command.add_option("--to-version", given->saving.version, "By default, the newest");
  command.add_option("-o,--output", given->to, "In place of standard output; it may be FILE");
  add_limit_option(command, given->bounds);
  command.footer("Example:\n  jitform convert net.json --to-version 1 -o net.v1.json");
  command.callback([given] {
    std::string const saved = read_saved(given->from, given->bounds.saved_bytes);
    std::string const converted = in_place(given->from, {}, [&] {
      // A UDF is only copied: nothing is compiled.
      typed_graph const built =
          load_graph(saved, {.allow_native_code = true}, {.limits = given->bounds});
      return save_graph(*built.source, built.outputs, built.filter, given->saving);
    });
    if (given->to) {
      write_saved(*given->to, converted);
    } else {
      std::cout << converted;
    }
  });
}

}  // namespace

void add_program_commands(CLI::App& app) {
  add_explain(app);
  add_compile(app);
  add_convert(app);
}

}  // namespace jitform::cli
