jitform_module(dispatch
  SOURCES
    arena.cpp check_arguments.cpp check_destinations.cpp execution.cpp input_slots.cpp plain_call.cpp
    prelude.cpp run.cpp run_budget.cpp run_into.cpp selection.cpp stage_runner.cpp text_output.cpp
  USES columns plan runtime threads)
