#include <reel/layers/crf.h>

#include <limits>

namespace reel {
namespace {

Tensor barriers_for(Context& context, int tags, const Crf::Rule& allowed) {
  if (tags < 1) throw Error("a CRF needs at least one tag, not {}", tags);
  std::vector<float> barriers;
  const auto add = [&](int from, int to) {
    const bool open = !allowed || allowed(from, to);
    if (!open && (to == 0 || (from == 0 && to == kNone))) {
      throw Error("a CRF's tag 0 must be allowed to start, to end and to follow every tag");
    }
    barriers.push_back(open ? 0 : -std::numeric_limits<float>::infinity());
  };
  for (int from = 0; from < tags; ++from) {
    for (int to = 0; to < tags; ++to) add(from, to);
  }
  for (int first = 0; first < tags; ++first) add(kNone, first);
  for (int last = 0; last < tags; ++last) add(last, kNone);
  return Tensor::from(context, {tags + 2, tags}, barriers).detach();
}

/// Its temporaries last as long as the emissions' tape.
kernels::Chain chain_of(const Sequence& emissions, const Parameter& transitions,
                        const Tensor& barriers) {
  const Index tags = barriers.size(1);
  emissions.expect_width(tags, "Crf");
  const Tensor moves = transitions.value().on(emissions.data.tape().context()) + barriers;
  return {emissions.layout.packing(), tags, emissions.data.value().contiguous().reals(),
          moves.reals()};
}

Ragged best_path(const kernels::Chain& chain, const Sequence& emissions) {
  Context& context = emissions.data.tape().context();
  const Tensor path = Tensor::empty(context, {emissions.layout.rows()}, DType::i32);
  context.backend().viterbi({chain, path.ints()});
  return {path, emissions.layout};
}

Ragged marginals_of(const kernels::Chain& chain, const Sequence& emissions) {
  Context& context = emissions.data.tape().context();
  const Tensor log_z = Tensor::empty(context, {emissions.layout.batch()});
  const Tensor probabilities = Tensor::empty(context, emissions.data.shape());
  context.backend().crf({chain, nullptr, log_z.reals(), probabilities.reals(), nullptr});
  return {probabilities, emissions.layout};
}

}  // namespace

Crf::Crf(Context& context, int tags, const Rule& allowed)
    : transitions_(Tensor::zeros(context, {tags + 2, tags})),
      barriers_(barriers_for(context, tags, allowed)) {}

// The gradient of log Z is each tag's and each move's probability. That of the labelled path's
// score is 1 for each that it takes. The kernel finds their difference along the way.
Var Crf::loss(const Sequence& emissions, const Tensor& labels) const {
  const kernels::Chain chain = chain_of(emissions, transitions_, barriers_);
  expect_shape(labels, {emissions.layout.rows()}, "Crf: the tensor of labels");
  Tape& tape = emissions.data.tape();
  Context& context = tape.context();
  const Tensor losses = Tensor::empty(context, {emissions.layout.batch()});
  const Tensor emission_slopes = Tensor::empty(context, emissions.data.shape());
  const Tensor transition_slopes = Tensor::empty(context, barriers_.shape());
  context.backend().crf({chain, labels.on(context).contiguous().ints(), losses.reals(),
                         emission_slopes.reals(), transition_slopes.reals()});

  const Var scores = emissions.data;
  const Var transitions = tape.use(transitions_);
  return tape.record("crf", sum(losses), {scores, transitions}, [=](const Tensor& grad) {
    scores.add_grad(emission_slopes * grad);
    transitions.add_grad(transition_slopes * grad);
  });
}

Ragged Crf::decode(const Sequence& emissions) const {
  return best_path(chain_of(emissions, transitions_, barriers_), emissions);
}

Ragged Crf::marginals(const Sequence& emissions) const {
  return marginals_of(chain_of(emissions, transitions_, barriers_), emissions);
}

Crf::Decoding Crf::decode_with_marginals(const Sequence& emissions) const {
  const kernels::Chain chain = chain_of(emissions, transitions_, barriers_);
  return {best_path(chain, emissions), marginals_of(chain, emissions)};
}

}  // namespace reel
