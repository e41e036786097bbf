jitform_module(exec
  SOURCES
    category_table.cpp
    check_arguments.cpp check_destinations.cpp error_report.cpp executable.cpp input_slots.cpp
    decode.cpp null_rows.cpp relayout.cpp run_budget.cpp run_values.cpp used_entries.cpp
    cpu/arena.cpp cpu/chunk_runner.cpp cpu/chunk_size.cpp cpu/failed_rows.cpp cpu/kept_rows.cpp cpu/machine.cpp
    cpu/mapped_text.cpp cpu/stage_runner.cpp cpu/text_output.cpp cpu/text_rows.cpp
    cpu/fold.cpp cpu/loop_runner.cpp cpu/tabulate.cpp cpu/turns.cpp
    cpu/growing_buffer.cpp cpu/nested_output.cpp cpu/output_level.cpp cpu/plain_call.cpp
    cpu/repeated_text.cpp cpu/selection.cpp
    gpu/arguments.cpp gpu/arrow_device.cpp gpu/copy_to.cpp gpu/in_flight.cpp gpu/loaded_plan.cpp gpu/machine.cpp
    gpu/launches.cpp gpu/library_product.cpp gpu/list_support.cpp gpu/loop_runner.cpp gpu/nested_output.cpp
    gpu/outputs.cpp gpu/queue.cpp gpu/stage_runner.cpp gpu/support.cpp gpu/transfer.cpp
  USES backend columns plan runtime threads)

jitform_vectorised(cpu/loop_runner.cpp cpu/mapped_text.cpp cpu/output_level.cpp
                   cpu/repeated_text.cpp cpu/text_rows.cpp cpu/turns.cpp)
