#include <reel/layers/losses.h>

namespace reel {
namespace {

/// One loss for each label. The gradient is the softmax minus the target, which the kernel finds
/// along the way.
Var losses_of(Var scores, const Tensor& labels, double smoothing) {
  Context& context = scores.tape().context();
  const Tensor losses = Tensor::empty(context, labels.shape());
  const Tensor slopes = Tensor::empty(context, scores.shape());
  context.backend().cross_entropy({labels.count(), scores.size(-1),
                                   scores.value().contiguous().reals(), labels.contiguous().ints(),
                                   smoothing, losses.reals(), slopes.reals()});
  return scores.tape().record("cross_entropy", losses, {scores}, [=](const Tensor& grad) {
    scores.add_grad(slopes * grad.unsqueeze(-1));
  });
}

Var reduced(Var losses, const Tensor& labels, Reduction reduction) {
  if (reduction == Reduction::none) return losses;
  if (reduction == Reduction::sum) return sum(losses);
  return sum(losses) / losses.tape().constant(maximum(count_labelled(labels), 1));
}

}  // namespace

Tensor count_labelled(const Tensor& labels) { return sum(greater(labels, kNone)); }

Var cross_entropy(Var scores, const Tensor& labels, const CrossEntropyOptions& options) {
  if (scores.shape().rank() == 0 || scores.size(-1) == 0 ||
      labels.shape() != scores.shape().without(-1)) {
    throw Error("cross_entropy: scores {} do not match labels {}", scores.shape().text(),
                labels.shape().text());
  }
  const bool valid = options.smoothing >= 0 && options.smoothing <= 1;
  if (!valid) throw Error("label smoothing must be from 0 to 1, not {}", options.smoothing);
  const Tensor own_labels = labels.on(scores.tape().context());
  return reduced(losses_of(scores, own_labels, options.smoothing), own_labels, options.reduction);
}

// -t log sigmoid(x) - (1 - t) log(1 - sigmoid(x)) comes to softplus(x) - t x.
Var binary_cross_entropy(Var scores, const Tensor& targets, Reduction reduction) {
  if (scores.shape() != targets.shape() && scores.shape() != targets.shape().inserted(-1, 1)) {
    throw Error("binary_cross_entropy: scores {} do not match targets {}", scores.shape().text(),
                targets.shape().text());
  }
  Tape& tape = scores.tape();
  const Var t =
      tape.constant(targets.on(tape.context()).to(scores.value().type()).reshape(scores.shape()));
  const Var losses = (softplus(scores) - t * scores) * tape.constant(greater(t.value(), kNone));
  return reduced(losses, t.value(), reduction);
}

}  // namespace reel
