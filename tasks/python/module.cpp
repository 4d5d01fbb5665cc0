// reel._native, on which the package in reel/ stands. _native.pyi gives its types.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <reel/tasks/assess.h>
#include <reel/tasks/data/corpus.h>
#include <reel/tasks/json.h>
#include <reel/tasks/nlu/probabilities.h>

#include <algorithm>
#include <chrono>
#include <ranges>

#include "data/limits.h"
#include "python/arguments.h"
#include "python/loaded_model.h"
#include "python/prediction_dict.h"
#include "python/without_gil.h"

namespace reel::python {
namespace {

namespace py = pybind11;
using namespace py::literals;
using Texts = std::span<const std::string_view>;

/// A message may quote a path or a file, which need not be UTF-8.
py::str message_of(std::string_view text) {
  return py::bytes(text).attr("decode")("utf-8", "backslashreplace");
}

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Work without Python's lock, which takes it now and then to tell the package's Listener of news.
class LongCall {
 public:
  explicit LongCall(py::handle listener) : listener_(listener) {}

  /// A function that calls this method of the listener.
  auto teller(const char* method) {
    return [this, method](const std::string& line) {
      unlocked_.with_gil([&] { listener_.attr(method)(message_of(line)); });
    };
  }

  void tell(const EpochReport& report) {
    unlocked_.with_gil([&] { listener_.attr("epoch")(to_json(report), report.epochs); });
  }

  /// A function to call often, which throws after Ctrl-C. The lock may take 5 ms to get.
  auto watcher() {
    return [this](const auto&...) {
      constexpr std::chrono::milliseconds kEvery{100};
      if (Clock::now() - last_look_ < kEvery) return;
      unlocked_.with_gil([] { check_signals(); });
      last_look_ = Clock::now();
    };
  }

 private:
  using Clock = std::chrono::steady_clock;

  py::handle listener_;
  Clock::time_point last_look_ = Clock::now();
  WithoutGil unlocked_;
};

void compute(const LoadedModel& model, FunctionRef<> work) {
  const WithoutGil unlocked;
  model.compute(work);
}

/// From the package's Source.
ExampleSource source_of(py::handle source) {
  ExampleSource own{.listed = source.attr("listed").cast<bool>()};
  for (const py::handle path : source.attr("paths"))
    own.paths.push_back(path_of(path.ptr(), "a path"));
  return own;
}

void train(py::handle data, py::handle dev, py::handle output, const py::dict& keywords,
           py::handle hearer) {
  TrainingJob job{source_of(data), source_of(dev), path_of(output.ptr(), "output")};
  read_keywords(keywords.ptr(), job);
  if (job.data.paths.empty()) throw Error("data has no examples");
  LongCall call(hearer);
  job.reading.warn = job.device.warn = call.teller("warn");
  ModelListener listener;
  listener.on_epoch = [&](const EpochReport& report) { call.tell(report); };
  listener.on_note = call.teller("note");
  run_training(job, listener, call.watcher());
}

std::unique_ptr<LoadedModel> load(py::handle path, const py::dict& keywords, py::handle listener) {
  const std::filesystem::path file = path_of(path.ptr(), "path");
  DeviceChoice device{.name = "cpu"};
  read_keywords(keywords.ptr(), device);
  LongCall call(listener);
  device.warn = call.teller("warn");
  return std::make_unique<LoadedModel>(file, choose_device(device));
}

void check_sizes(Texts texts) {
  if (std::ranges::any_of(texts, [](std::string_view text) { return text.size() > kMaxLineBytes; }))
    throw Error("the text is over the limit of {} MiB", kMaxLineBytes >> 20);
}

/// Throws the error of the first text that fails by itself, with its place in the list.
void blame(Texts texts, Index first, FunctionRef<Texts> use) {
  for (const auto [i, text] : std::views::enumerate(texts)) {
    try {
      use({&text, 1});
    } catch (const Error& error) {
      throw Error("texts[{}]: {}", first + i, error.what());
    }
  }
}

/// Calls `use` with a part of the texts at a time, so that Ctrl-C is heard.
void in_parts(const py::tuple& given, FunctionRef<Texts> use) {
  constexpr Index kAtOnce = 1024;
  std::vector<std::string_view> texts;
  for (const py::handle text : given)
    texts.push_back(text_of(text.ptr(), "texts", std::ssize(texts)));
  for (const Texts some : Texts(texts) | std::views::chunk(kAtOnce)) {
    check_signals();
    try {
      use(some);
    } catch (const DeviceError&) {
      throw;  // no text is to blame
    } catch (const Error&) {
      blame(some, some.data() - texts.data(), use);
      throw;
    }
  }
}

/// One call's use of a predictor.
class Answerer {
 public:
  Answerer(LoadedModel& model, py::handle now, bool explains)
      : model_(model), explains_(explains), predictor_(model.take_predictor(explains)) {
    // Reading the clock takes a lock of the C library's, which a fork must not find held.
    const std::optional<Moment> given = moment_of(now.ptr());
    predictor_->set_now(given ? *given : local_now());
  }

  std::vector<Prediction> answer(Texts texts) {
    check_sizes(texts);
    std::vector<Prediction> predictions;
    compute(model_, [&] { predictions = predictor_->predict(texts); });
    return predictions;
  }

  void finish() { model_.give_back(std::move(predictor_), explains_); }

 private:
  LoadedModel& model_;
  bool explains_;
  std::unique_ptr<TextPredictor> predictor_;
};

py::object predict_one(LoadedModel& model, py::handle given, py::handle now, bool explains) {
  const std::string_view text = text_of(given.ptr(), "text");
  Answerer answerer(model, now, explains);
  const std::vector<Prediction> predictions = answerer.answer({&text, 1});
  answerer.finish();
  return py::reinterpret_steal<py::object>(dict_of(predictions.front()));
}

py::list predict_many(LoadedModel& model, const py::tuple& texts, py::handle now, bool explains) {
  Answerer answerer(model, now, explains);
  py::list dicts;
  in_parts(texts, [&](Texts some) {
    for (const Prediction& prediction : answerer.answer(some))
      dicts.append(py::reinterpret_steal<py::object>(dict_of(prediction)));
  });
  answerer.finish();
  return dicts;
}

py::array_t<float> probabilities(const LoadedModel& loaded, const py::tuple& texts) {
  const Model* model = std::get_if<Model>(&loaded.model());
  if (model == nullptr || model->intents().empty())
    throw Error("only a model with intents, of the method mlp, gives all their probabilities");
  std::vector<float> all;
  in_parts(texts, [&](Texts some) {
    check_sizes(some);
    compute(loaded, [&] { all.append_range(intent_probabilities(*model, some)); });
  });
  return py::array_t<float>({texts.size(), model->intents().size()}, all.data());
}

std::string score(const LoadedModel& model, py::handle given) {
  const std::string_view text = text_of(given.ptr(), "text");
  TextScores scores;
  compute(model, [&] { scores = model.language_model().score(text); });
  return to_json(scores);
}

std::string evaluate(LoadedModel& model, py::handle data, const py::dict& keywords,
                     py::handle listener) {
  const ExampleSource source = source_of(data);
  ReadOptions reading{.usual_split = "test", .frames = true};
  read_keywords(keywords.ptr(), reading);
  if (source.paths.empty()) throw Error("data has no examples");
  if (source.listed && model.is_language_model())
    throw Error("a language model is evaluated on files of text, or scores a str");
  const auto predictor = model.is_language_model() ? nullptr : model.take_predictor();
  LongCall call(listener);
  reading.warn = call.teller("warn");
  std::string json;
  model.compute([&] {
    if (!predictor) {
      json = to_json(model.language_model().score(read_running_text(source.paths, reading)));
      return;
    }
    predictor->set_now(std::nullopt);
    reading = reading_for(*predictor, source.reading(reading));
    json = to_json(assess(*predictor, read_examples(source.paths, reading), reading));
  });
  return json;
}

std::string sample(const LoadedModel& model, const py::dict& keywords, py::handle listener) {
  SampleOptions options;
  read_keywords(keywords.ptr(), options);
  LongCall call(listener);
  options.warn = call.teller("warn");
  options.on_text = call.watcher();
  std::string text;
  model.compute([&] { text = model.language_model().sample(options); });
  return text;
}

py::list list_of(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(text);
  return list;
}

py::array_t<float> array_of(const Grid& grid) {
  py::array_t<float> array({grid.size(), grid.front().size()});
  std::ranges::transform(grid | std::views::join, array.mutable_data(),
                         [](double number) { return static_cast<float>(number); });
  return array;
}

py::dict fields_of(const TextTrace& text, const Trace& pass) {
  py::dict values, gradients;
  const auto add = [&](const py::str& name, const Signal& signal) {
    if (signal.value.empty()) return;
    values[name] = array_of(signal.value);
    gradients[name] = array_of(signal.grad);
  };
  for (const Signal& gate : pass.gates) add(gate.name, gate);
  add("c", pass.c);
  add("h", pass.h);
  return py::dict("network"_a = text.network, "objective"_a = text.objective,
                  "tokens"_a = list_of(text.tokens), "cell"_a = shape_of(pass.cell).name,
                  "layer"_a = pass.layer, "backward"_a = pass.backward, "values"_a = values,
                  "gradients"_a = gradients);
}

py::list trace(const LoadedModel& model, py::handle given) {
  const std::string_view text = text_of(given.ptr(), "text");
  check_sizes({&text, 1});
  std::vector<TextTrace> networks;
  compute(model, [&] { networks = model.trace(text); });
  py::list passes;
  for (const TextTrace& network : networks) {
    for (const Trace& pass : network.passes) passes.append(fields_of(network, pass));
  }
  return passes;
}

void save(const LoadedModel& model, py::handle path) {
  const std::filesystem::path file = path_of(path.ptr(), "path");
  compute(model, [&] { model.save(file); });
}

py::tuple labels(LoadedModel& model) {
  const Labels own = model.is_language_model() ? Labels() : model.take_predictor()->labels();
  return py::make_tuple(list_of(own.intents), list_of(own.slot_types));
}

void add_error(py::module_& module) {
  static const py::handle type = PyErr_NewExceptionWithDoc(
      "reel.Error", "A fault in data, a model, an option or a device.", PyExc_ValueError, nullptr);
  module.attr("Error") = type;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      py::set_error(type, message_of(error.what()));
    } catch (const std::filesystem::filesystem_error& error) {
      py::set_error(type, message_of(error.what()));
    }
  });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = REEL_VERSION;
  add_error(module);
  py::class_<LoadedModel>(module, "LoadedModel", py::module_local())
      .def("predict_one", &predict_one)
      .def("predict_many", &predict_many)
      .def("probabilities", &probabilities)
      .def("evaluate", &evaluate)
      .def("trace", &trace)
      .def("sample", &sample)
      .def("score", &score)
      .def("save", &save)
      .def("labels", &labels);
  module.def("load", &load);
  module.def("train", &train);
}

}  // namespace reel::python
