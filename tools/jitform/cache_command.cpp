#include "cache_command.hpp"

#include "cache/environment.hpp"
#include "cache/units.hpp"
#include "cache_actions.hpp"
#include "types/fail.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace jitform::cli {
namespace {

/// What the command line said, for whichever subcommand it named.
struct arguments {
  std::string folder;
  bool json = false;
  std::string key;
  std::string other_key;
  show_options show;
  verify_options verify;
  prune_options prune;
  export_options bundle;
};

/// Adds an option that one of the cache's own parsers reads, so that a bad value is a wrong call.
template <class Value>
CLI::Option* add_quantity(CLI::App& command, std::string const& name, std::optional<Value>& value,
                          Value (*parse)(std::string_view, std::string_view),
                          std::string const& help) {
  auto const read = [name, &value, parse](std::string const& text) {
    try {
      value = parse(name, text);
    } catch (error const& failure) {
      throw CLI::ValidationError{failure.what()};
    }
  };
  return command.add_option_function<std::string>(name, read, help);
}

class builder {
 public:
  builder(CLI::App& app, std::ostream& out)
      : parent_{*app.add_subcommand("cache", "Inspect and maintain the cache of compiled kernels")},
        out_{out} {
    // Checked last, so that a mistyped subcommand is named rather than reported missing.
    parent_.require_subcommand(0, 1);
    parent_.callback([&parent = parent_] {
      if (parent.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
    });
    parent_.footer(
        "A KEY is the name of an entry, or the start of one.\n\n"
        "Examples:\n"
        "  jitform cache list\n"
        "  jitform cache show 3fa9\n"
        "  jitform cache prune --older-than 30d --dry-run\n"
        "  jitform cache verify --dir /opt/kernels");
    add_shared_options(parent_);
  }

  arguments& given() { return *given_; }

  CLI::App& add(std::string const& name, std::string const& summary, std::string const& footer,
                std::function<void(cache_context const&, arguments const&)> action) {
    auto& command = *parent_.add_subcommand(name, summary);
    command.footer(footer);
    add_shared_options(command);
    command.callback([given = given_, &out = out_, action = std::move(action)] {
      auto settings = cache::settings_from_environment();
      if (!given->folder.empty()) settings.folder = given->folder;
      action(cache_context{std::move(settings),
                           given->json ? style::for_programs : style::for_people, out},
             *given);
      if (!out.flush()) fail(error_code::io, "cannot write the output");
    });
    return command;
  }

 private:
  void add_shared_options(CLI::App& command) {
    // An unset shell variable must not aim `clear` at the default folder.
    auto const refuse_empty = [](std::string const& path) -> std::string {
      return path.empty() ? "expected a folder, got nothing" : "";
    };
    command
        .add_option("--dir", given_->folder, "The folder to work on, instead of the cache's own")
        ->type_name("FOLDER")
        ->check(refuse_empty);
    command.add_flag("--json", given_->json, "Print JSON");
  }

  CLI::App& parent_;
  std::ostream& out_;
  /// Kept alive by the callbacks, as long as the options that point into it.
  std::shared_ptr<arguments> given_ = std::make_shared<arguments>();
};

void add_inspection(builder& commands, disassembler disassemble) {
  auto& given = commands.given();
  given.show.disassemble = std::move(disassemble);

  commands.add("list", "List the entries, most recently used first",
               "Example:\n  jitform cache list --json | jq -r '.[].path'",
               [](auto const& context, auto const&) { list_entries(context); });

  auto& show =
      commands.add("show", "Show an entry: its program, specs, key, source and disassembly",
                   "Example:\n  jitform cache show 3fa9",
                   [](auto const& context, auto const& a) { show_entry(context, a.key, a.show); });
  show.add_option("key", given.key, "The entry")->type_name("KEY")->required();
  show.add_flag("--all", given.show.all, "Print every long part of the key, not just the source");

  auto& why = commands.add(
      "why", "Tell which parts of two entries' keys differ, and so why both were compiled",
      "Example:\n  jitform cache why 3fa9 b07c",
      [](auto const& context, auto const& a) { compare_entries(context, a.key, a.other_key); });
  why.add_option("first", given.key, "One entry")->type_name("KEY")->required();
  why.add_option("second", given.other_key, "The other")->type_name("KEY")->required();

  commands.add("stats", "Show the folder's size, its bounds and its entries by target",
               "Example:\n  jitform cache stats --dir /opt/kernels",
               [](auto const& context, auto const&) { show_stats(context); });
}

void add_upkeep(builder& commands) {
  auto& given = commands.given();

  auto& verify =
      commands.add("verify", "Check every entry as a load would; exit with 1 if damage remains",
                   "Example:\n  jitform cache verify --repair",
                   [](auto const& context, auto const& a) { verify_entries(context, a.verify); });
  verify.add_flag("--repair", given.verify.repair,
                  "Remove damaged entries, which are compiled again when next needed");

  auto& prune =
      commands.add("prune", "Remove the least recently used entries, and what dead processes left",
                   "Without a limit, the cache's own bounds apply.\n\n"
                   "Examples:\n  jitform cache prune --max-size 200M\n"
                   "  jitform cache prune --older-than 30d --dry-run",
                   [](auto const& context, auto const& a) { prune_entries(context, a.prune); });
  add_quantity(prune, "--max-size", given.prune.max_bytes, cache::parse_size,
               "Keep at most this much: 4096, 512M, 1.5GiB")
      ->type_name("SIZE");
  add_quantity(prune, "--max-files", given.prune.max_files, cache::parse_count,
               "Keep at most this many entries")
      ->type_name("COUNT");
  add_quantity(prune, "--older-than", given.prune.max_age, cache::parse_duration,
               "Remove entries not used for this long: 12h, 30d, 2w")
      ->type_name("AGE");
  prune.add_flag("-n,--dry-run", given.prune.dry_run, "List what would go, and remove nothing");

  commands.add("clear", "Remove every entry, and no file that is not the cache's own",
               "Example:\n  jitform cache clear",
               [](auto const& context, auto const&) { clear_entries(context); });
}

void add_bundles(builder& commands) {
  auto& given = commands.given();

  auto& pack =
      commands.add("export", "Write entries to one file, a bundle",
                   "Examples:\n  jitform cache export kernels.bundle\n"
                   "  jitform cache export v3.bundle --target cpu:x86-64-v3",
                   [](auto const& context, auto const& a) { export_bundle(context, a.bundle); });
  pack.add_option("file", given.bundle.path, "The bundle to write")->type_name("FILE")->required();
  pack.add_option("keys", given.bundle.keys, "The entries; all by default")->type_name("KEY");
  pack.add_option("--target", given.bundle.target,
                  "Only entries for this target, as `list` names it")
      ->type_name("TARGET");

  auto& unpack = commands.add(
      "import", "Add a bundle's entries to the folder",
      "A bundle is executable code: import only one whose origin you trust.\n\n"
      "Example:\n  jitform cache import kernels.bundle --dir /opt/kernels",
      [](auto const& context, auto const& a) { import_bundle(context, a.bundle.path); });
  unpack.add_option("file", given.bundle.path, "The bundle to read")->type_name("FILE")->required();
}

}  // namespace

void add_cache_command(CLI::App& app, disassembler disassemble) {
  add_cache_command(app, std::move(disassemble), std::cout);
}

void add_cache_command(CLI::App& app, disassembler disassemble, std::ostream& out) {
  builder commands{app, out};
  add_inspection(commands, std::move(disassemble));
  add_upkeep(commands);
  add_bundles(commands);
}

}  // namespace jitform::cli
