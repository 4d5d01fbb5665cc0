#pragma once

#include <Python.h>
#include <reel/tasks/prediction.h>

namespace reel::python {

/// A new reference to what json.loads would make of `to_json(prediction)`.
/// Going through JSON would take several times as long, with Python's lock held.
PyObject* dict_of(const Prediction& prediction);

}  // namespace reel::python
