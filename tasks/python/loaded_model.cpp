#include "python/loaded_model.h"

#include <reel/tasks/output_guard.h>

#include <new>
#include <utility>

#include "model_file.h"
#include "share_work.h"

namespace reel::python {
namespace {

LoadedModel::Any model_in(const ModelFile& file) {
  switch (file.kind()) {
    case ModelKind::intents_and_slots: return Model(file);
    case ModelKind::retriever: return Retriever(file);
    case ModelKind::questions: return QaModel(file);
    case ModelKind::trigram_or_real: return TrigramModel(file);
    case ModelKind::language: return TextModel(file);
  }
  std::unreachable();
}

std::unique_ptr<TextPredictor> new_predictor(const auto& model) { return model.predictor(); }

std::unique_ptr<TextPredictor> new_predictor(const TrigramModel& model) {
  return std::make_unique<TrigramPredictor>(model);
}

std::unique_ptr<TextPredictor> new_predictor(const TextModel&) {
  throw Error("a language model has no labels to predict; it can sample and score");
}

}  // namespace

LoadedModel::LoadedModel(const std::filesystem::path& path, const Device& device)
    : device_(device), model_(model_in(ModelFile(path, device))) {}

LoadedModel::~LoadedModel() {
  // The end of the device would wait for threads that only the parent has.
  if (is_inherited()) new (std::nothrow) Device(device_);
}

const TextModel& LoadedModel::language_model() const {
  if (!is_language_model()) throw Error("only a language model can sample and score");
  return std::get<TextModel>(model_);
}

void LoadedModel::compute(FunctionRef<> work) const {
  if (!is_inherited()) return work();
  // The kernels of a job stay on its thread, and so leave the parent's threads' locks alone.
  share_work(device_, 1, 1, [&](Index, Index) { work(); });
}

std::unique_ptr<TextPredictor> LoadedModel::take_predictor(bool explains) {
  auto& idle = idle_[explains ? 1 : 0];
  std::unique_ptr<TextPredictor> predictor;
  if (idle.empty()) {
    compute([&] {
      predictor = std::visit([](const auto& own) { return new_predictor(own); }, model_);
    });
    if (explains) predictor->explain();
  } else {
    predictor = std::move(idle.back());
    idle.pop_back();
  }
  return predictor;
}

void LoadedModel::give_back(std::unique_ptr<TextPredictor> predictor, bool explains) {
  idle_[explains ? 1 : 0].push_back(std::move(predictor));
}

void LoadedModel::save(const std::filesystem::path& path) const {
  refuse_unless_model(path);
  std::visit([&](const auto& own) { own.save(path); }, model_);
}

std::vector<TextTrace> LoadedModel::trace(std::string_view text) const {
  const auto trace_of = [&](const auto& own) -> std::vector<TextTrace> {
    if constexpr (requires { own.trace(text); }) {
      return {own.trace(text)};
    } else {
      throw Error("this model has no recurrent network to trace");
    }
  };
  return std::visit(trace_of, model_);
}

}  // namespace reel::python
