// grad_norm and update.

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Shape {
  Index rows, width;
  int one_in = 0;  // how many rows there are to each touched one; 0 for a dense parameter
};

using Model = Named<std::vector<Shape>>;

Index weights_in_use(const Model& model) {
  Index count = 0;
  for (const auto& [rows, width, one_in] : model.value)
    count += rows * width / (one_in > 0 ? one_in : 1);
  return count;
}

/// Rows that are not touched have gradients too, which must be neither read nor cleared.
std::vector<Trainable> with_gradients(Workspace& work, const Model& model) {
  std::vector<Trainable> parameters;
  for (const auto& [rows, width, one_in] : model.value) {
    parameters.push_back({rows, width, work.random(rows * width), work.random(rows * width)});
    if (one_in == 0) continue;
    std::vector<int> marks = work.integers(rows, 1, one_in);
    for (int& mark : marks) mark = mark == 1 ? 1 : 0;
    parameters.back().touched = work.ints(marks);
  }
  return parameters;
}

Case grad_norm_case(const Model& model) {
  return {.name = fmt::format("grad_norm/l2/{}", model.name),
          .roundings = 32,  // a sum of positive terms, in short runs or as a tree
          .flops = 2 * weights_in_use(model),
          .moved = weights_in_use(model),
          .setup = [=](Workspace& work) -> Step {
            return [parameters = with_gradients(work, model), norm = work.output("norm", 1)](
                       Backend& backend) { backend.grad_norm({parameters, norm}); };
          }};
}

/// An update clears the marks. This copy puts them back, so that each step does the same work.
CopyArgs restoring_marks(Workspace& work, const Trainable& p) {
  const void* marks = work.array(DType::i32, work.read(p.touched));
  return {{1, {p.rows}, p.touched, {1}, {marks, {1}}}, DType::i32, DType::i32};
}

/// The gradients' norm is given as 4; a `max_norm` of 0 leaves it out.
Case update_case(const Named<UpdateRule>& rule, const Model& model, double max_norm) {
  const bool adam = rule.value == UpdateRule::adam;
  return {.name = fmt::format("update/{}{}/{}", rule.name,
                              max_norm > 0 ? fmt::format("+clip-{}", max_norm) : "", model.name),
          .roundings = 12,
          .flops = (adam                            ? 15
                    : rule.value == UpdateRule::sgd ? 7
                                                    : 12) *
                   weights_in_use(model),
          .moved = (adam ? 8 : 6) * weights_in_use(model),
          .rewritten = (adam ? 4 : 3) * weights_in_use(model),
          .setup = [=](Workspace& work) -> Step {
            std::vector<Trainable> parameters = with_gradients(work, model);
            std::vector<CopyArgs> copies;
            for (Trainable& p : parameters) {
              const Index size = p.rows * p.width;
              work.watch("value", p.value);
              work.watch("grad", p.grad);
              if (rule.value != UpdateRule::rmsprop)
                p.momentum = work.watch("momentum", work.random(size));
              if (rule.value != UpdateRule::sgd)
                p.variance = work.watch("variance", work.reals(work.between(size, 0.01, 1)));
              if (p.touched == nullptr) continue;
              work.watch("touched", p.touched);
              copies.push_back(restoring_marks(work, p));
            }
            const UpdateArgs settings{.rule = rule.value,
                                      .learning_rate = work.reals({0.125}),
                                      .step = work.ints({3}),
                                      .momentum_decay = 0.9,
                                      .variance_decay = 0.99,
                                      .epsilon = 1e-3,
                                      .weight_decay = 0.1,
                                      .grad_norm = max_norm > 0 ? work.reals({4}) : nullptr,
                                      .max_norm = max_norm};
            return [=](Backend& backend) {
              for (const CopyArgs& copy : copies) backend.copy(copy);
              UpdateArgs args = settings;
              args.parameters = parameters;
              backend.update(args);
            };
          }};
}

}  // namespace

void add_optimizer_cases(Table& rows) {
  const Named<UpdateRule> adam{"adam", UpdateRule::adam};
  const Model small{"small", {{3, 37}, {0, 5}, {35, 19, 3}, {5, 1, 1}}};
  const std::vector<Model> models = {{"one", {{1, 1}}},
                                     small,
                                     {"dense", {{7, 2459}}},
                                     {"mixed", {{619, 67, 9}, {3, 211}}},
                                     {"tall", {{8501, 2, 3}, {1, 131}}},
                                     {"many", std::vector<Shape>(35, {2, 3})}};
  for (const Model& model : models) rows.push_back(grad_norm_case(model));
  for (const auto& rule : {{"sgd", UpdateRule::sgd}, {"rmsprop", UpdateRule::rmsprop}, adam}) {
    for (const Model& model : models) rows.push_back(update_case(rule, model, 0));
    rows.push_back(update_case(rule, small, 1));
    rows.push_back(update_case(rule, small, 5));
  }
  const Model tagger{"tagger", {{12000, 128, 60}, {1, 283000}}};
  for (const Model& model :
       {Model{"tiny", {{37, 53}, {1, 53}}}, tagger, Model{"large", {{1021, 1031}}}}) {
    rows.push_back(timed(grad_norm_case(model)));
    rows.push_back(timed(update_case(adam, model, 5)));
  }
  rows.push_back(timed(update_case({"sgd", UpdateRule::sgd}, tagger, 5)));
  rows.push_back(timed(update_case({"rmsprop", UpdateRule::rmsprop}, tagger, 5)));
}

}  // namespace reel::kernels::cases
