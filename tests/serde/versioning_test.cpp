// The pass, on a dialect of three versions:
//   1: const{value}, scale(x){by}, step(x), divmod(a, b)
//   2: `by` is renamed `factor`, and `step` takes how far to go as an operand
//   3: `divmod` is split into `div` and `mod`
#include "serde/document_json.hpp"

#include <jitform/error.hpp>

#include <gmock/gmock.h>

namespace jitform::serde {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using values = std::vector<stored_value>;

stored_node op(std::string name, values operands, attribute_map attributes = {}) {
  return {std::move(name), std::move(operands), {int64}, std::move(attributes)};
}
stored_node constant(std::int64_t value) { return op("const", {}, {{"value", value}}); }
stored_node divmod(values operands) { return {"divmod", std::move(operands), {int64, int64}}; }

rule in_step(int version, rule const& change) {
  return [=](stored_node made, rewriter& out) {
    return out.version() == version ? change(std::move(made), out) : out.emit(std::move(made));
  };
}

rule renaming(std::string const& from, std::string const& to) {
  return [=](stored_node const& made, rewriter& out) {
    return out.emit(op(made.op, made.operands, {{to, made.attributes.at(from)}}));
  };
}

values add_distance(stored_node made, rewriter& out) {
  made.operands.push_back(out.emit(constant(1)).front());
  return out.emit(std::move(made));
}

values drop_distance(stored_node made, rewriter& out) {
  if (out.maker(made.operands.at(1)).attributes != constant(1).attributes) {
    throw error{error_code::format, "it only steps by 1"};
  }
  made.operands.pop_back();
  return out.emit(std::move(made));
}

values split(stored_node const& made, rewriter& out) {
  return {out.emit(op("div", made.operands)).front(), out.emit(op("mod", made.operands)).front()};
}

rule part_of_divmod(std::size_t part) {
  return [=](stored_node const& made, rewriter& out) {
    return values{out.emit(divmod(made.operands)).at(part)};
  };
}

void run(document& program, pass_options const& options) {
  run_pass(program, options,
           {{"scale", in_step(2, renaming("by", "factor"))},
            {"step", in_step(2, add_distance)},
            {"divmod", in_step(3, split)}},
           {{"scale", in_step(2, renaming("factor", "by"))},
            {"step", in_step(2, drop_distance)},
            {"div", in_step(3, part_of_divmod(0))},
            {"mod", in_step(3, part_of_divmod(1))}});
}

std::string write(document program, int release, int version) {
  run(program, {"toy.", release, "toy_version", version});
  return write_document(program);
}

document read(std::string const& text, int release) {
  pass_options const options{"toy.", release, "toy_version"};
  document program = read_document(text, options, {});
  run(program, options);
  return program;
}

// As the release of that version would: it throws for what belongs to another.
std::vector<std::int64_t> evaluate(document const& program, int release) {
  std::vector<std::int64_t> made;
  for (stored_node const& node : program.nodes) {
    auto const x = [&](std::size_t i) { return made.at(node.operands.at(i)); };
    auto const get = [&](char const* name) { return std::get<1>(node.attributes.at(name)); };
    if (node.op == "const") {
      made.push_back(get("value"));
    } else if (node.op == "scale") {
      made.push_back(x(0) * get(release < 2 ? "by" : "factor"));
    } else if (node.op == "step" && node.operands.size() == (release < 2 ? 1 : 2)) {
      made.push_back(x(0) + (release < 2 ? 1 : x(1)));
    } else if (node.op == "divmod" && release < 3) {
      made.insert(made.end(), {x(0) / x(1), x(0) % x(1)});
    } else if ((node.op == "div" || node.op == "mod") && release == 3) {
      made.push_back(node.op == "div" ? x(0) / x(1) : x(0) % x(1));
    } else {
      throw std::logic_error{"this release has no such " + node.op};
    }
  }
  std::vector<std::int64_t> results{made.at(program.where.value_or(0))};
  for (stored_output const& output : program.outputs) results.push_back(made.at(output.value));
  return results;
}

// 7 * 3 + 1 = 22, which is 4 fives and 2.
document first_program() {
  return {.nodes = {constant(7), op("scale", {0}, {{"by", std::int64_t{3}}}), op("step", {1}),
                    constant(5), divmod({2, 3})},
          .where = 2,
          .outputs = {{.value = 5}, {.value = 4}}};
}

TEST(Versioning, AnyReleaseWritesWhatAnyOtherComputesAlike) {
  for (int writer = 1; writer <= 3; ++writer) {
    document const program = read(write(first_program(), 1, 1), writer);
    for (int version = 1; version <= writer; ++version) {
      for (int reader = version; reader <= 3; ++reader) {
        EXPECT_THAT(evaluate(read(write(program, writer, version), reader), reader),
                    testing::ElementsAre(22, 2, 4))
            << writer << " writes " << version << " for " << reader;
      }
    }
  }
}

TEST(Versioning, StoredNamesHaveThePrefixAndTheVersionHasItsName) {
  std::string const text = write(first_program(), 1, 1);
  EXPECT_THAT(text, HasSubstr(R"("toy_version": 1)"));
  EXPECT_THAT(text, HasSubstr(R"("op": "toy.divmod")"));
  EXPECT_TRUE(read(text, 3).attributes.empty());
}

TEST(Versioning, WhatAVersionCannotExpressIsNamed) {
  document const program{.nodes = {constant(2), op("step", {0, 0})}, .outputs = {{.value = 1}}};
  EXPECT_EQ(evaluate(read(write(program, 3, 2), 2), 2).back(), 4);
  EXPECT_THAT([&] { write(program, 3, 1); },
              ThrowsMessage<error>("version 1 cannot express `step`: it only steps by 1"));
}

TEST(Versioning, ARuleRefusesAMalformedNode) {
  std::string const text = write({.nodes = {op("scale", {})}}, 1, 1);
  EXPECT_THAT([&] { read(text, 3); }, ThrowsMessage<error>(HasSubstr("`scale`: it lacks")));
}

TEST(Versioning, NothingAboveTheHighestIsReadOrWritten) {
  EXPECT_THAT([] { read(write({}, 3, 3), 2); },
              ThrowsMessage<error>(HasSubstr("found version 3, which is newer than 2")));
  EXPECT_THAT([] { write({}, 2, 3); }, ThrowsMessage<error>(HasSubstr("the highest is 2")));
}

}  // namespace
}  // namespace jitform::serde
