// Gandiva as a contestant, in a process of its own since it brings another LLVM and another Arrow.
//
// Its working folder holds input.arrow and trees.json. It answers each word on standard input with
// a time in seconds: `compile`, then `run`, `run_into`, or `save`, which writes output.arrow.
#include "trees.hpp"

#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/config.h>
#include <gandiva/projector.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <limits>

namespace jitform::bench {
namespace {

void check(arrow::Status const& status) {
  if (!status.ok()) throw std::runtime_error{status.ToString()};
}

template <class T>
T value_of(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

double seconds_of(auto const& work) {
  auto const start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

// The least time a call over a burst like that of compare/timing.py. Short calls are timed in
// groups, so that reading the clock adds nothing.
double best_of_burst(auto const& call) {
  constexpr double burst = 0.03;
  double best = std::numeric_limits<double>::infinity();
  int calls = 1;
  for (double spent = 0; spent < burst;) {
    double const took = seconds_of([&] {
      for (int i = 0; i < calls; ++i) call();
    });
    spent += took;
    best = std::min(best, took / calls);
    if (took < 1e-4) calls *= 2;
  }
  return best;
}

class contestant {
 public:
  contestant() {
    auto const file = value_of(arrow::io::ReadableFile::Open("input.arrow"));
    batches_ = value_of(value_of(arrow::ipc::RecordBatchFileReader::Open(file))->ToRecordBatches());
    std::ifstream trees{"trees.json"};
    expressions_ = read_trees(trees, *batches_.at(0)->schema());
  }

  double answer(std::string const& word) {
    if (word == "compile") return compile();
    if (!projector_) compile();
    if (word == "run") return best_of_burst([&] { run(); });
    if (word == "run_into") return time_run_into();
    if (word == "save") return seconds_of([&] { save(); });
    throw std::invalid_argument{"unknown request " + word};
  }

 private:
  // Gandiva's cache has no switch, but the schema is in its key, so a further column makes it miss.
  double compile() {
    for (auto& batch : batches_) {
      std::string const name = "unused" + std::to_string(batch->num_columns());
      if (projector_)
        batch = value_of(batch->AddColumn(batch->num_columns(), name, batch->column(0)));
    }
    double const took = seconds_of(
        [&] { check(gandiva::Projector::Make(batches_[0]->schema(), expressions_, &projector_)); });
    if (projector_->GetBuiltFromCache()) throw std::logic_error{"the code came from the cache"};
    return took;
  }

  // Like every contestant, it frees one result before it makes the next.
  void run() {
    results_.resize(batches_.size());
    for (arrow::ArrayVector& result : results_) result.clear();
    for (std::size_t i = 0; i < batches_.size(); ++i)
      check(projector_->Evaluate(*batches_[i], arrow::default_memory_pool(), &results_[i]));
  }

  double time_run_into() {
    run();
    gandiva::ArrayDataVector outputs;
    for (auto const& array : results_[0]) outputs.push_back(array->data());
    return best_of_burst([&] { check(projector_->Evaluate(*batches_[0], outputs)); });
  }

  void save() {
    run();
    arrow::FieldVector fields;
    for (auto const& expression : expressions_) fields.push_back(expression->result());
    auto const schema = arrow::schema(fields);
    auto const file = value_of(arrow::io::FileOutputStream::Open("output.arrow"));
    auto const writer = value_of(arrow::ipc::MakeFileWriter(file, schema));
    for (arrow::ArrayVector const& arrays : results_)
      check(
          writer->WriteRecordBatch(*arrow::RecordBatch::Make(schema, arrays[0]->length(), arrays)));
    check(writer->Close());
    check(file->Close());
  }

  arrow::RecordBatchVector batches_;
  gandiva::ExpressionVector expressions_;
  std::shared_ptr<gandiva::Projector> projector_;
  std::vector<arrow::ArrayVector> results_;
};

}  // namespace
}  // namespace jitform::bench

int main(int argc, char** argv) try {
  if (argc == 2 && std::string_view{argv[1]} == "--version") {
    std::cout << ARROW_VERSION_STRING << '\n';
    return 0;
  }
  jitform::bench::contestant gandiva;
  for (std::string word; std::cin >> word;) std::cout << gandiva.answer(word) << '\n' << std::flush;
} catch (std::exception const& error) {
  std::cerr << "Gandiva: " << error.what() << '\n';
  return 1;
}
