// An ArrowArrayStream of a program's results. No exception leaves its callbacks.
#include <jitform/stream.hpp>

#include "columns/arrow_struct.hpp"
#include "columns/copy.hpp"
#include "exec/run_values.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"
#include "types/stop.hpp"

#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

namespace jitform {
namespace {

int to_errno(error_code code) noexcept {
  switch (code) {
    case error_code::cancelled: return ECANCELED;
    case error_code::limit: return ENOMEM;
    case error_code::unsupported: return ENOSYS;
    case error_code::device:
    case error_code::io: return EIO;
    default: return EINVAL;
  }
}

class result_stream {
 public:
  result_stream(std::shared_ptr<transform_program const> program,
                arrow_struct<ArrowArrayStream> source, list_view<column_view> scalars,
                run_options options)
      : program_{std::move(program)}, source_{std::move(source)}, options_{std::move(options)} {
    if (!options_.now) options_.now = system_time();  // All batches have the same.
    for (column_view const& value : scalars) {
      bool const is_on_host = value.device().kind == device_kind::cpu;
      scalars_.push_back(is_on_host ? copy_column(value, {}).as_scalar() : value);
    }
    check_source(source_->get_schema(source_.get(), schema_.get()));
    type_ = import_field(*schema_).type;
    arrow_struct<ArrowSchema> trial;  // A missing column is refused now, and not at the first read.
    export_schema(*program_, *schema_, trial.get());
  }

  static result_stream& of(ArrowArrayStream const* stream) noexcept {
    return *static_cast<result_stream*>(stream->private_data);
  }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) noexcept {
    result_stream& self = of(stream);
    return self.attempt([&] { export_schema(*self.program_, *self.schema_, out); });
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* out) noexcept {
    result_stream& self = of(stream);
    // The batch that failed is gone, so reading on would lose its rows unseen.
    if (self.failure_) return to_errno(self.failure_->code());
    return self.attempt([&] { self.read(out); });
  }

  static char const* get_last_error(ArrowArrayStream* stream) noexcept {
    error const* const found = of(stream).failure();
    return found != nullptr ? found->what() : nullptr;
  }

  error const* failure() const noexcept { return failure_ ? &*failure_ : nullptr; }

 private:
  void read(ArrowArray* out) {
    stop_condition{options_.stop, {}}.check();  // The source may wait long for its next batch.
    arrow_struct<ArrowArray> array;
    check_source(source_->get_next(source_.get(), array.get()));
    if (array->release == nullptr) {
      *out = {};
      return;
    }
    table const batch = import_batch(type_, array.get());
    export_batch(run_batch(*program_, batch, rows_read_, scalars_, options_), nullptr, out);
    rows_read_ += batch.num_rows();
  }

  void check_source(int status) {
    if (status == 0) return;
    char const* const cause = source_->get_last_error(source_.get());
    fail(status == ECANCELED ? error_code::cancelled : error_code::io,
         "the source stream failed after {} rows: {}", rows_read_,
         cause != nullptr ? std::string{cause} : std::generic_category().message(status));
  }

  int attempt(auto const& work) noexcept {
    try {
      as_error(work);
      return 0;
    } catch (error const& failure) {
      failure_ = failure;
    } catch (...) {
      failure_ = unknown_failure_;
    }
    return to_errno(failure_->code());
  }

  // An interceptor's hook may throw anything.
  static void as_error(auto const& work) try { work(); } catch (error const&) {
    throw;
  } catch (std::bad_alloc const&) {
    fail_for_memory();
  } catch (std::exception const& failure) {
    fail(error_code::internal, "{}", failure.what());
  }

  std::shared_ptr<transform_program const> program_;
  arrow_struct<ArrowArrayStream> source_;
  run_options options_;
  std::vector<column_view> scalars_;
  arrow_struct<ArrowSchema> schema_;  ///< The source's.
  data_type type_;
  std::int64_t rows_read_ = 0;
  std::optional<error> failure_;
  /// Made ahead, since a callback may have no memory left to make it.
  error unknown_failure_{error_code::internal, "the stream ended with an unknown exception"};
};

}  // namespace

void transform_stream(std::shared_ptr<transform_program const> program, ArrowArrayStream* source,
                      ArrowArrayStream* result, list_view<column_view> scalars,
                      run_options const& options) try {
  if (source == nullptr || source->release == nullptr)
    fail(error_code::spec, "the source ArrowArrayStream is missing, or was already released");
  arrow_struct taken{source};
  if (!program) fail(error_code::spec, "there is no program to run on the stream");
  if (result == nullptr) fail(error_code::spec, "there is no ArrowArrayStream to export into");
  if (options.rows || !options.string_offsets.empty())
    fail(error_code::spec, "rows and string_offsets describe one batch, and cannot fit a stream");
  auto state =
      std::make_unique<result_stream>(std::move(program), std::move(taken), scalars, options);
  *result = {.get_schema = result_stream::get_schema,
             .get_next = result_stream::get_next,
             .get_last_error = result_stream::get_last_error,
             .release = release_node<result_stream>,
             .private_data = state.release()};
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

error const* stream_error(ArrowArrayStream const& stream) noexcept {
  bool const is_ours = stream.release != nullptr && stream.get_next == result_stream::get_next;
  return is_ours ? result_stream::of(&stream).failure() : nullptr;
}

}  // namespace jitform
