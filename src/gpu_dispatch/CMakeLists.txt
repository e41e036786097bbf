jitform_module(gpu_dispatch
  SOURCES
    arguments.cpp arrow_device.cpp copy_to.cpp execution.cpp in_flight.cpp loaded_plan.cpp outputs.cpp queue.cpp
    run.cpp run_into.cpp stage_runner.cpp support.cpp transfer.cpp
  USES backend dispatch)
