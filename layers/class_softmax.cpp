#include <reel/layers/class_softmax.h>
#include <reel/layers/losses.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "initial.h"

namespace reel {
namespace {

Index width_of(const Parameter& vectors, std::span<const int> class_sizes) {
  const Shape& shape = vectors.value().shape();
  const Index words = std::accumulate(class_sizes.begin(), class_sizes.end(), Index{0});
  if (class_sizes.empty() || std::ranges::min(class_sizes) < 1) {
    throw Error("ClassSoftmax needs at least one class, and a word in each");
  }
  if (shape.rank() != 2 || shape[0] != words) {
    throw Error("ClassSoftmax has {} words in its classes, but vectors {}", words, shape.text());
  }
  return shape[1];
}

}  // namespace

ClassSoftmax::ClassSoftmax(Context& context, Parameter vectors, std::span<const int> class_sizes)
    : word_vectors_(std::move(vectors)),
      word_bias_(Tensor::zeros(context, {word_vectors_.value().size(0)})),
      class_weights_(
          initial_weights(context, {width_of(word_vectors_, class_sizes), std::ssize(class_sizes)},
                          word_vectors_.value().size(-1))),
      class_bias_(Tensor::zeros(context, {std::ssize(class_sizes)})),
      largest_(std::ranges::max(class_sizes)) {
  std::vector<int> class_of;
  std::vector<int> starts = {0};
  for (int c = 0; c < std::ssize(class_sizes); ++c) {
    starts.push_back(starts.back() + class_sizes[c]);
    class_of.resize(starts.back(), c);
  }
  std::vector<int> members(class_sizes.size() * largest_, kNone);
  std::vector<int> seats(class_of.size());
  for (int word = 0; word < std::ssize(class_of); ++word) {
    seats[word] = static_cast<int>(class_of[word] * largest_) + word - starts[class_of[word]];
    members[seats[word]] = word;
  }
  members_ = Tensor::from(context, {std::ssize(class_sizes), largest_}, members).detach();
  seats_ = Tensor::from(context, {std::ssize(seats)}, seats).detach();
  class_of_ = Tensor::from(context, {std::ssize(class_of)}, class_of).detach();
  starts_ = Tensor::from(context, {std::ssize(starts)}, starts).detach();
}

void ClassSoftmax::start_from(std::span<const double> frequencies) const {
  Context& context = class_of_.context();
  const Scope scope(context);
  const Tensor of_words = Tensor::from(context, {std::ssize(frequencies)}, frequencies);
  expect_shape(of_words, class_of_.shape(), "ClassSoftmax: the list of frequencies");
  const Tensor of_classes = Tensor::zeros(context, class_bias_.value().shape());
  scatter_add(of_classes, {class_of_}, of_words);
  word_bias_.value().assign(log(of_words / gather(of_classes, {class_of_})));
  class_bias_.value().assign(log(of_classes / sum(of_classes)));
}

Var ClassSoftmax::losses(Var x, const Tensor& labels) const {
  Tape& tape = x.tape();
  Context& context = tape.context();
  const Var vectors = tape.use(word_vectors_);
  const Var bias = tape.use(word_bias_);
  const Index rows = labels.count();
  expect_shape(labels, {rows}, "ClassSoftmax: the tensor of labels");
  expect_shape(x.value(), {rows, vectors.size(1)}, "ClassSoftmax: the input");

  const Tensor classes = Tensor::empty(context, {rows}, DType::i32);
  const Tensor losses = Tensor::empty(context, {rows});
  const kernels::WithinClassArgs args{.rows = rows,
                                      .width = vectors.size(1),
                                      .words = vectors.size(0),
                                      .largest = largest_,
                                      .class_of = class_of_.on(context).ints(),
                                      .starts = starts_.ints(),
                                      .x = x.value().contiguous().reals(),
                                      .weights = vectors.value().reals(),
                                      .bias = bias.value().reals(),
                                      .labels = labels.on(context).contiguous().ints(),
                                      .classes = classes.ints(),
                                      .losses = losses.reals(),
                                      .slopes = Tensor::empty(context, {rows, largest_}).reals()};
  context.backend().within_class_forward(args);
  const Var of_words =
      tape.record("within_class", losses, {x, vectors, bias}, [=, &context](const Tensor& grad) {
        const Tensor x_grad = Tensor::empty(context, x.shape());
        const auto [buffer, touched] = vectors.row_grads();
        context.backend().within_class_backward(
            args, {grad.contiguous().reals(), x_grad.reals(), buffer.reals(),
                   bias.grad_buffer().reals(), touched.defined() ? touched.ints() : nullptr});
        x.add_grad(x_grad);
      });
  const Var class_scores = affine(x, tape.use(class_weights_), tape.use(class_bias_));
  return of_words + cross_entropy(class_scores, classes, {.reduction = Reduction::none});
}

// The scores are laid out with a row for each class, which its softmax then runs along.
Tensor ClassSoftmax::log_probs(const Tensor& x) const {
  constexpr double kEmptySeat = -1e30;
  Context& context = x.context();
  const Tensor vectors = word_vectors_.value().on(context);
  expect_shape(x, {vectors.size(1)}, "ClassSoftmax: the input");
  const Tensor row = x.unsqueeze(0);
  const Tensor scores = affine(row, vectors.transpose(), word_bias_.value()).select(0, 0);
  const Tensor members = members_.on(context);
  const Tensor within = log_softmax(gather(scores, {members}) + equal(members, kNone) * kEmptySeat);
  const Tensor of_classes = log_softmax(affine(row, class_weights_.value(), class_bias_.value()));
  return gather((within + of_classes.transpose()).reshape({members.count()}), {seats_});
}

Parameters ClassSoftmax::parameters() const {
  return {
      {"word_bias", word_bias_}, {"class_weights", class_weights_}, {"class_bias", class_bias_}};
}

}  // namespace reel
