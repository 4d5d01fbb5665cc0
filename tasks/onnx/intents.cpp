#include "nlu/model_parts.h"
#include "onnx/decision.h"

namespace reel::onnx {
namespace {

Wire vector_of(Graph& graph, const std::string& name, const auto& values) {
  return graph.constant(name, {std::ssize(values)}, values);
}

Wire add_at(const Wire& sums, const Wire& places, const Wire& values) {
  return op("ScatterElements", {sums, places, values}, {{"reduction", "add"}});
}

/// [terms] as TermIndex::weigh.
Wire weigh(const LinearIntents& linear, const Wire& terms) {
  Graph& graph = *terms.graph;
  std::vector<float> rarities = linear.terms.rarities();
  rarities.push_back(linear.multi_label ? 0 : linear.terms.rarest());  // which -1 finds
  const Wire repeats = op("Log", {cast(gather(terms, 2, 1), Scalar::f32)}) + 1.0;
  const Wire ids = gather(terms, 0, 1);
  const Wire weights = repeats * gather(vector_of(graph, "linear.rarities", rarities), ids);

  const Wire kinds = gather(terms, 1, 1);
  const Wire least = vector_of(graph, "number", std::vector(TermIndex::kShares.size(), 1e-30F));
  const Wire squares = add_at(least, kinds, weights * weights);
  const Wire scales = op("Sqrt", {vector_of(graph, "linear.shares", TermIndex::kShares) / squares});
  return weights * gather(scales, kinds);
}

/// [intents] as LinearIntents::margins. Each term reads as many weights as there are intents, and
/// those past its own row go to a last one, which is zero.
Wire margins_of(Graph& graph, const LinearIntents& linear) {
  const Wire terms =
      graph.input({"terms",
                   Scalar::i64,
                   {"distinct_terms", 3},
                   "each distinct term's place in `terms` or -1, its kind and its count"});
  std::vector<float> weights = linear.weights;
  std::vector<int> intents = linear.intents;
  weights.push_back(0);
  intents.push_back(0);

  const Wire biases = vector_of(graph, "linear.biases", linear.biases);
  const Wire starts = vector_of(graph, "linear.starts", linear.starts);
  const Wire ids = gather(terms, Ints{0}, 1);
  const Wire offsets = range(size_of(biases, 0));
  const Wire reach = gather(starts, ids) + offsets;
  const Wire places = op("Where", {op("Less", {reach, gather(starts, ids + 1)}), reach, -1});
  const Wire values = unsqueeze(weigh(linear, terms), 1);
  const Wire votes = gather(vector_of(graph, "linear.weights", weights), places) * values;
  const auto flat = [](const Wire& x) { return op("Reshape", {x, Ints{-1}}); };
  const Wire owners = flat(gather(vector_of(graph, "linear.intents", intents), places));
  return add_at(biases, owners, flat(votes));
}

/// [intents] as Centres::cosines. That is affine, so what it makes of zeros and of each axis gives
/// it.
Wire cosines_of(const Centres& centres, const Wire& vector, Index width) {
  std::vector<float> axis(width);
  const std::vector<float> shifts = centres.cosines({axis});
  std::vector<float> slopes;
  for (float& one : axis) {
    one = 1;
    const std::vector<float> own = centres.cosines({axis});
    std::ranges::transform(own, shifts, std::back_inserter(slopes), std::minus());
    one = 0;
  }
  Graph& graph = *vector.graph;
  const Wire product =
      op("MatMul", {vector, graph.constant("centres", {width, std::ssize(shifts)}, slopes)});
  return product + vector_of(graph, "centres.missing", shifts);
}

/// As reel::rank.
void add_choice(const ModelParts& model, const Wire& confidences, const Wire& on_topic) {
  Graph& graph = *confidences.graph;
  const Vocabulary& intents = model.lexicon.intents;
  const Wire is_off_topic = op("Equal", {arg_max(confidences), intents.find(kOutOfScope)});
  Wire matches = op("And", {on_topic, op("Not", {is_off_topic})});
  graph.output({"confidences", Scalar::f32, {intents.size()}, "of each of `intents`"}, confidences);
  if (model.lexicon.multi_label) {
    const Wire chosen =
        op("And", {matches, op("Greater", {confidences, model.decision.threshold})});
    graph.output({"chosen", Scalar::boolean, {intents.size()}, "the intents that the text has"},
                 chosen);
    matches = cast(reduce("ReduceMax", cast(chosen, Scalar::f32), 0), Scalar::boolean);
  }
  graph.output({"falls_back", Scalar::boolean, {}, "whether the answer is nlu_fallback"},
               op("Not", {matches}));
}

}  // namespace

Wire decide_intents(const ModelParts& model, const Wire& scores, const Wire& vector,
                    const Wire& has_words) {
  Graph& graph = *scores.graph;
  const Decision& decision = model.decision;
  const char* activation = model.lexicon.multi_label ? "Sigmoid" : "Softmax";
  const Wire vote = scores * decision.blend.network + decision.blend.shift;
  if (!decision.linear) {
    add_choice(model, op(activation, {vote}), has_words);
    return has_words;
  }

  const Wire margins = margins_of(graph, *decision.linear);
  const Wire confidences = op(activation, {margins * decision.blend.linear + vote});
  Wire familiar = graph.input({"familiar",
                               Scalar::boolean,
                               {},
                               "whether a word, a third of one or a marked value is known"});
  Wire level;
  if (decision.centres.sums.empty()) {
    level = reduce("ReduceMax", margins, 0);
  } else {
    const Wire cosines = cosines_of(decision.centres, vector, model.architecture.pretrained);
    const Wire nearest = reduce("ReduceMax", cosines, 0);
    familiar = op("Or", {familiar, op("GreaterOrEqual", {nearest, double{kLeastRelated}})});
    const Wire levels = cosines + margins * double{kMarginInLevel};
    level = gather(levels, arg_max(confidences));
  }
  Wire makes_sense = op("And", {has_words, familiar});
  add_choice(model, confidences,
             op("And", {makes_sense, op("GreaterOrEqual", {level, decision.floor})}));
  return makes_sense;
}

}  // namespace reel::onnx
