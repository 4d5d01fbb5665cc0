#pragma once

// Python's arguments as the library's types. A wrong type raises a TypeError that names the
// argument.

#include <Python.h>
#include <reel/tasks/lm/text_model.h>

#include "python/training.h"

namespace reel::python {

/// UTF-8 that lasts as long as the str does. With an `index`, it is an item of the list `name`.
std::string_view text_of(PyObject* value, std::string_view name, std::optional<Index> index = {});
std::filesystem::path path_of(PyObject* value, std::string_view name);
/// From None, a date, a datetime or ISO 8601.
std::optional<Moment> moment_of(PyObject* value);

// Each of these takes a dict of keywords, in which None leaves the default.
void read_keywords(PyObject* keywords, TrainingJob& job);
void read_keywords(PyObject* keywords, ReadOptions& reading);
void read_keywords(PyObject* keywords, DeviceChoice& device);
void read_keywords(PyObject* keywords, SampleOptions& options);

}  // namespace reel::python
