#include "nlu/model_parts.h"
#include "onnx/decision.h"

namespace reel::onnx {
namespace {

/// A CRF's scores for its moves [from, to], for each first tag and for each last one.
struct Moves {
  Wire between, first, last;
};

Moves moves_of(Graph& graph, const ModelParts& model) {
  constexpr float kBarred = -1e30F;  // finite, so that no difference is a NaN
  const TagSet& tags = model.lexicon.tags;
  const Index count = tags.size();
  const Crf& crf = model.network.slot_head()->crf();
  std::vector<float> scores = crf.parameters().front().parameter.value().to_vector<float>();
  for (int to = 0; to < count; ++to) {
    for (int from = 0; from < count; ++from) {
      if (!tags.may_follow(from, to)) scores[from * count + to] = kBarred;
    }
    if (!tags.may_follow(kNone, to)) scores[count * count + to] = kBarred;
  }
  const std::span<const float> all = scores;
  return {graph.constant("crf.moves", {count, count}, all.first(count * count)),
          graph.constant("crf.first", {count}, all.subspan(count * count, count)),
          graph.constant("crf.last", {count}, all.last(count))};
}

/// [words, tags] the scores of all paths that arrive at each tag, before its own score, combined
/// by a reduction. Each word's are off by a constant, which keeps them small.
Wire arrivals(const Wire& scores, const Moves& moves, const char* reduction, bool backwards) {
  const auto step = [&](const Wire& arriving, const Wire& own) -> std::array<Wire, 2> {
    const Wire here = arriving + own;
    const Wire leaving = here - reduce("ReduceMax", here, 0);
    const Index axis = backwards ? 1 : 0;
    return {reduce(reduction, unsqueeze(leaving, 1 - axis) + moves.between, axis), arriving};
  };
  return scores.graph->scan(backwards ? moves.last : moves.first, scores, backwards, step);
}

/// [words] by Viterbi's algorithm.
Wire best_path(const Wire& scores, const Moves& moves) {
  const Wire best = arrivals(scores, moves, "ReduceMax", false) + scores;
  const auto step = [&](const Wire& onward, const Wire& own) -> std::array<Wire, 2> {
    const Wire tag = arg_max(own + onward);
    return {gather(moves.between, tag, 1), tag};
  };
  return scores.graph->scan(moves.last, best, true, step);
}

/// [words, tags] over all paths.
Wire marginals(const Wire& scores, const Moves& moves) {
  const Wire forward = arrivals(scores, moves, "ReduceLogSumExp", false) + scores;
  return op("Softmax", {forward + arrivals(scores, moves, "ReduceLogSumExp", true)});
}

Wire calibrated(const Wire& probabilities, const Calibration& calibration) {
  const Wire against = op("Neg", {probabilities}) + 1.0 + kOddsEdge;
  const Wire log_odds = op("Log", {(probabilities + kOddsEdge) / against});
  return op("Sigmoid", {log_odds * calibration.scale + calibration.shift});
}

}  // namespace

void decide_spans(const ModelParts& model, const Wire& scores, const Wire& makes_sense) {
  Graph& graph = *scores.graph;
  const Moves moves = moves_of(graph, model);
  const Wire path = best_path(scores, moves);
  const Wire tags = model.network.slot_head()->learns_transitions() ? marginals(scores, moves)
                                                                    : op("Softmax", {scores});
  const Wire own = squeeze(op("GatherElements", {tags, unsqueeze(path, 1)}, {{"axis", 1}}), 1);

  // A run is a tag that is no I-, and the I- tags after it. Each word finds its own run's values.
  std::vector<int> opens(model.lexicon.tags.size());
  for (int tag = 0; tag < std::ssize(opens); ++tag)
    opens[tag] = model.lexicon.tags.continues(tag) ? 0 : 1;
  const Wire opening = gather(graph.constant("tags.open", {std::ssize(opens)}, opens), path);
  const Wire run = op("CumSum", {opening, 0}) - 1;
  const auto over_run = [&](const char* reduction, const Wire& start, const Wire& values) {
    return gather(op("ScatterElements", {start, run, values}, {{"reduction", reduction}}), run);
  };
  const Wire first = range(size_of(path, 0));
  const Wire zeros = path * 0;
  const Wire end = first + over_run("add", zeros, zeros + 1);
  const Wire confidence = calibrated(over_run("min", own * 0.0 + 1.0, own), model.decision.slots);

  const Wire begins = cast(opening * path, Scalar::boolean);  // as O is 0
  const Wire kept = op("And", {op("And", {begins, makes_sense}),
                               op("GreaterOrEqual", {confidence, model.decision.least_span})});
  const Wire spans = concat({unsqueeze(first, 1), unsqueeze(end, 1), unsqueeze(path, 1)}, 1);
  graph.output({"spans",
                Scalar::i64,
                {"spans", 3},
                "each span's first word, the word after its last, and its place in `tags`"},
               op("Compress", {spans, kept}, {{"axis", 0}}));
  graph.output(
      {"span_confidences", Scalar::f32, {"spans"}, "that its ends and its label are right"},
      op("Compress", {confidence, kept}, {{"axis", 0}}));
}

}  // namespace reel::onnx
