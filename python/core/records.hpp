// Runs a program on one record of Python's own values. Numbers, strings and None cross here with no
// Arrow library; jitform/_programs/records.py converts the rest.
#pragma once

#include <jitform/program.hpp>

#include <nanobind/nanobind.h>

#include <vector>

namespace jitform::python {

namespace nb = nanobind;

class record_runner {
 public:
  /// It borrows `program`. Each input has a reader, from any value to an Arrow array of one row or
  /// to the int that stores it; None if it is unused. Each output has a writer, back from that int
  /// if it is a date or a time, and otherwise from a batch of that column; None for a plain one.
  record_runner(transform_program const& program, nb::list const& readers, nb::list const& writers,
                bool takes_any_layout);

  /// None if the filter drops the record.
  nb::object run(nb::dict const& record, nb::dict const& scalars) const;

 private:
  struct place {
    nb::object name;
    nb::object convert;
    data_type plain_type;  // In which a plain value is passed.
  };

  transform_program const& program_;
  std::vector<place> inputs_;
  std::vector<place> outputs_;
};

void bind_records(nb::module_& module);

}  // namespace jitform::python
