#pragma once

#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/nlu/model.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/retriever/retriever.h>
#include <reel/tasks/trigram/model.h>
#include <unistd.h>

#include <array>
#include <variant>

namespace reel::python {

/// A model of any kind, which may outlive its threads in the child of a fork.
class LoadedModel {
 public:
  using Any = std::variant<Model, Retriever, QaModel, TrigramModel, TextModel>;

  LoadedModel(const std::filesystem::path& path, const Device& device);
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;
  ~LoadedModel();

  const Any& model() const { return model_; }
  bool is_language_model() const { return std::holds_alternative<TextModel>(model_); }
  /// Throws for any other kind.
  const TextModel& language_model() const;

  /// Whatever computes with the model must do so in here, which any number of threads may call.
  void compute(FunctionRef<> work) const;

  /// A predictor that no other thread is using. Python's lock guards these two: a mutex might be
  /// held at a fork, and never be released.
  std::unique_ptr<TextPredictor> take_predictor(bool explains = false);
  void give_back(std::unique_ptr<TextPredictor> predictor, bool explains = false);

  /// Replaces nothing but a model.
  void save(const std::filesystem::path& path) const;
  std::vector<TextTrace> trace(std::string_view text) const;

 private:
  bool is_inherited() const { return getpid() != process_; }

  pid_t process_ = getpid();
  Device device_;
  Any model_;
  std::array<std::vector<std::unique_ptr<TextPredictor>>, 2> idle_;  // by whether they explain
};

}  // namespace reel::python
