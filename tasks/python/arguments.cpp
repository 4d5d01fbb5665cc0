#include "python/arguments.h"

#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <reel/tasks/option_ranges.h>

#include <utility>

namespace reel::python {
namespace {

namespace py = pybind11;
namespace fs = std::filesystem;

[[noreturn]] void wrong_type(py::handle value, std::string_view name, std::string_view wanted) {
  throw py::type_error(
      fmt::format("{} must be {}, not {}", name, wanted, Py_TYPE(value.ptr())->tp_name));
}

bool is_flag(py::handle value) {
  return PyBool_Check(value.ptr()) ||
         std::string_view(Py_TYPE(value.ptr())->tp_name).starts_with("numpy.bool");
}

bool is_path(py::handle value) {
  return PyUnicode_Check(value.ptr()) || py::hasattr(value, "__fspath__");
}

void convert(py::handle value, std::string_view name, bool& into) {
  if (!is_flag(value)) wrong_type(value, name, "True or False");
  into = value.cast<bool>();
}

template <std::integral T>
void convert(py::handle value, std::string_view name, T& into) {
  if (is_flag(value) || PyIndex_Check(value.ptr()) == 0) wrong_type(value, name, "an int");
  const py::int_ whole(py::reinterpret_borrow<py::object>(value));
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(whole.ptr(), &overflow);
  if (overflow != 0 || !std::in_range<T>(number))
    throw Error("{} is out of range: {}", name, std::string(py::str(whole)));
  into = static_cast<T>(number);
}

void convert(py::handle value, std::string_view name, double& into) {
  if (is_flag(value) || !py::isinstance(value, py::module_::import("numbers").attr("Real")))
    wrong_type(value, name, "a number");
  into = py::float_(py::reinterpret_borrow<py::object>(value));
}

void convert(py::handle value, std::string_view name, std::string& into) {
  into = text_of(value.ptr(), name);
}

void convert(py::handle value, std::string_view name, fs::path& into) {
  into = path_of(value.ptr(), name);
}

void convert(py::handle value, std::string_view name, std::vector<fs::path>& into) {
  if (is_path(value)) return into.push_back(path_of(value.ptr(), name));
  if (!py::isinstance<py::iterable>(value)) wrong_type(value, name, "a path or a list of paths");
  for (const py::handle item : value) into.push_back(path_of(item.ptr(), name));
}

void convert(py::handle value, std::string_view, Moment& into) { into = *moment_of(value.ptr()); }

void convert(py::handle value, std::string_view name, std::map<std::string, ValueType>& into) {
  if (!PyDict_Check(value.ptr())) wrong_type(value, name, "a dict from slot to type");
  for (const auto [slot, named] : py::reinterpret_borrow<py::dict>(value)) {
    const std::string_view given = text_of(named.ptr(), "a slot's type");
    const std::optional<ValueType> type = value_type_named(given);
    if (!type) {
      throw Error("a slot's type must be one of {}, not {}", fmt::join(value_type_names(), ", "),
                  given);
    }
    into[std::string(text_of(slot.ptr(), "a slot's name"))] = *type;
  }
}

template <class T>
void convert(py::handle value, std::string_view name, std::optional<T>& into) {
  convert(value, name, into.emplace());
}

class Keywords {
 public:
  explicit Keywords(PyObject* given) : left_(py::handle(given).attr("copy")()) {}

  /// Returns whether it was given.
  bool take(const char* name, auto& into) {
    const py::object value = left_.attr("pop")(name, py::none());
    if (!value.is_none()) convert(value, name, into);
    return !value.is_none();
  }

  void expect_no_more() const {
    if (left_.empty()) return;
    throw py::type_error("unexpected keyword argument " +
                         std::string(py::repr(left_.begin()->first)));
  }

 private:
  py::dict left_;
};

void take(Keywords& keywords, Recipe& recipe) {
  keywords.take("preset", recipe.preset);
  keywords.take("cell", recipe.cell);
  keywords.take("optimizer", recipe.optimizer);
  keywords.take("epochs", recipe.epochs);
  keywords.take("batch", recipe.batch);
  keywords.take("hidden", recipe.hidden);
  keywords.take("layers", recipe.layers);
  keywords.take("bptt", recipe.bptt);
  keywords.take("lr", recipe.learning_rate);
  keywords.take("dropout", recipe.dropout);
  keywords.take("recurrent_dropout", recipe.recurrent_dropout);
  keywords.take("fallback", recipe.fallback);
  keywords.take("threshold", recipe.threshold);
  keywords.take("seed", recipe.seed);
  if (fs::path encoder; keywords.take("encoder", encoder)) recipe.encoder = encoder;
  keywords.take("method", recipe.method);
  keywords.take("fine_tune", recipe.fine_tune);
  keywords.take("slot_types", recipe.value_types);
  keywords.take("date_order", recipe.date_order);
}

void take(Keywords& keywords, ReadOptions& reading) {
  keywords.take("format", reading.format);
  keywords.take("encoding", reading.encoding);
  if (keywords.take("tags", reading.tags) && reading.tags != "upos" && reading.tags != "xpos")
    throw Error("tags must be upos or xpos, not {}", reading.tags);
  keywords.take("text_column", reading.text_column);
  keywords.take("label_column", reading.label_column);
  keywords.take("split", reading.split);
  keywords.take("multi_label", reading.multi_label);
  keywords.take("strict", reading.strict);
  keywords.take("spoken", reading.spoken);
  keywords.take("now", reading.now);
}

void take(Keywords& keywords, DeviceChoice& device) {
  keywords.take("device", device.name);
  keywords.take("precision", device.precision);
  if (keywords.take("threads", device.threads))
    expect_within(kThreadRange, device.threads, "threads");
}

void take(Keywords& keywords, SampleOptions& options) {
  keywords.take("prompt", options.prompt);
  keywords.take("temperature", options.temperature);
  expect_within(kTemperatureRange, options.temperature, "temperature");
  if (keywords.take("length", options.length))
    expect_within(kSampleLengthRange, *options.length, "length");
  keywords.take("seed", options.seed);
}

void take(Keywords& keywords, TrainingJob& job) {
  take(keywords, job.recipe);
  take(keywords, job.reading);
  take(keywords, job.device);
  keywords.take("weak", job.reading.frames);
  keywords.take("checkpoints", job.checkpoints);
  keywords.take("resume", job.resume);
  keywords.take("teacher", job.teacher);
  keywords.take("unlabelled", job.unlabelled);
}

void take_all(PyObject* given, auto& into) {
  Keywords keywords(given);
  take(keywords, into);
  keywords.expect_no_more();
}

}  // namespace

std::string_view text_of(PyObject* value, std::string_view name, std::optional<Index> index) {
  if (!PyUnicode_Check(value))
    wrong_type(value, index ? fmt::format("{}[{}]", name, *index) : name, "a str");
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value, &size);
  if (text == nullptr) throw py::error_already_set();
  return {text, static_cast<std::size_t>(size)};
}

fs::path path_of(PyObject* value, std::string_view name) {
  if (!is_path(value)) wrong_type(value, name, "a path");
  py::object bytes;
  if (PyUnicode_FSConverter(value, static_cast<void*>(&bytes.ptr())) == 0)
    throw py::error_already_set();
  if (py::len(bytes) == 0) throw Error("{} cannot be empty", name);
  return bytes.cast<std::string>();
}

std::optional<Moment> moment_of(PyObject* value) {
  if (value == Py_None) return std::nullopt;
  auto given = py::reinterpret_borrow<py::object>(value);
  if (!PyUnicode_Check(value)) {
    if (!py::hasattr(given, "isoformat")) wrong_type(given, "now", "a datetime or a str");
    given = given.attr("isoformat")();
  }
  const std::string_view text = text_of(given.ptr(), "now");
  const std::optional<Moment> moment = parse_moment(text);
  if (!moment) throw Error("now must be a date and time such as 2022-03-15T09:00, not {}", text);
  return moment;
}

void read_keywords(PyObject* keywords, TrainingJob& job) { take_all(keywords, job); }
void read_keywords(PyObject* keywords, ReadOptions& reading) { take_all(keywords, reading); }
void read_keywords(PyObject* keywords, DeviceChoice& device) { take_all(keywords, device); }
void read_keywords(PyObject* keywords, SampleOptions& options) { take_all(keywords, options); }

}  // namespace reel::python
