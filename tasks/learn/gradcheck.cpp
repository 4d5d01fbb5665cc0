// An RNN with a planted mistake still learns. Only the gradient check finds it out.

#include <reel/autograd/gradient_check.h>

#include <cmath>

#include "learn/toys.h"

namespace reel {
namespace {

/// The planted mistake: the slope of tanh is 1 - y * y.
Var faulty_tanh(Var x) {
  const Tensor y = tanh(x.value());
  return x.tape().record("faulty_tanh", y, {x},
                         [=](const Tensor& grad) { x.add_grad(grad * (1 - y)); });
}

struct Variant {
  const char* name;
  Var (*activation)(Var) = tanh;
  bool forgets_the_past = false;  // a backward pass that does not go back through time
};

constexpr std::array<Variant, 3> kVariants = {
    {{"right"}, {"wrong slope", faulty_tanh}, {"not through time", tanh, true}}};

/// The speller's loss on its first `steps` letters, with the loop written out.
Var loss_of(Tape& tape, const Speller& speller, const Variant& variant, int steps = 4) {
  const Parameters all = speller.parameters();
  const Weights<Var> weights{tape.use(all[0].parameter), tape.use(all[1].parameter),
                             tape.use(all[2].parameter)};
  const Var x = one_hot(tape, {Speller::ids_of("hell")}, 4).data;
  const Tensor next = Tensor::from(tape.context(), {4}, Speller::ids_of("ello"));
  State state{tape.constant(Tensor::zeros(tape.context(), {1, weights.w.size(0)}))};
  Var loss = tape.constant(Tensor::zeros(tape.context(), {}));
  for (int t = 0; t < steps; ++t) {
    if (variant.forgets_the_past) state.h = stop_gradient(state.h);
    state = rnn_step(slice(x, 0, t, t + 1), state, weights, variant.activation).state;
    loss = loss + cross_entropy(matmul(state.h, tape.use(speller.v)), next.slice(0, t, t + 1));
  }
  return loss;
}

GradientCheck check(std::uint64_t seed, const Variant& variant, int steps, double step = 1e-6) {
  Context context(Device::reference(), {.seed = seed});
  const Speller speller(context, 3);
  return check_gradients(context, speller.parameters(),
                         [&](Tape& tape) { return loss_of(tape, speller, variant, steps); },
                         {.step = step});
}

void show_training(Report& report, std::uint64_t seed) {
  Table table{"training", {"backward pass", "first loss", "last loss"}};
  LinePlot plot{"losses", "All three losses fall", {"step"}, {"loss", true}};
  for (const Variant& variant : kVariants) {
    Context context(Device::reference(), {.seed = seed});
    const Speller speller(context, 3);
    Adam adam(speller.parameters(), {.learning_rate = 0.02});
    Series losses =
        fit(context, adam, 100, [&](Tape& tape) { return loss_of(tape, speller, variant); });
    losses.name = variant.name;
    table.rows.push_back(
        {variant.name, {losses.points.front()[1], ".2f"}, {losses.points.back()[1], ".2f"}});
    plot.series.push_back(std::move(losses));
  }
  report.add(table);
  report.add(plot);
}

void show_checks(Report& report, std::uint64_t seed) {
  Table table{"checks", {"backward pass", "steps", "worst error", "verdict"}};
  for (const Variant& variant : kVariants) {
    for (const int steps : {1, 4}) {
      const GradientCheck found = check(seed, variant, steps);
      table.rows.push_back({variant.name,
                            std::to_string(steps),
                            {found.worst_error, ".0e"},
                            found.passed ? "passes" : "FAILS"});
    }
  }
  report.add(table);
  report.figure("error_when_right", check(seed, kVariants[0], 4).worst_error);
  report.figure("error_when_wrong", check(seed, kVariants[1], 4).worst_error);
  report.say(
      "Note the mistake that passes at one step: check a recurrent layer on several. A failure "
      "also says where to look. For the wrong slope it is:");
  report.add(Verbatim{check(seed, kVariants[1], 4).report});
}

void show_step_sizes(Report& report, std::uint64_t seed) {
  Table table{"step-sizes", {"ε", "error when right", "error with the wrong slope"}};
  LinePlot plot{"errors",
                "The error against the nudge",
                {"ε", true},
                {"worst error", true},
                {{kVariants[0].name}, {kVariants[1].name}}};
  for (int power = -1; power >= -13; --power) {
    const double step = std::pow(10, power);
    const double right = check(seed, kVariants[0], 4, step).worst_error;
    const double wrong = check(seed, kVariants[1], 4, step).worst_error;
    plot.series[0].points.push_back({step, right});
    plot.series[1].points.push_back({step, wrong});
    if (power % 2 != 0) table.rows.push_back({{step, ".0e"}, {right, ".0e"}, {wrong, ".0e"}});
  }
  report.add(table);
  report.add(plot);
}

}  // namespace

Report gradcheck_lesson(const LessonOptions& options) {
  Report report{.title = "The gradient check"};
  report.say(
      "Here are three backward passes for the RNN that spells \"hello\". One is right. One takes "
      "the slope of tanh to be 1 - y, where it is 1 - y². One never goes back through time. A "
      "wrong gradient often still points downhill, so training is no test:");
  show_training(report, options.seed);

  report.add(Heading{"The check"});
  report.say(
      "A gradient says how the loss moves when a weight does. So move each weight a little each "
      "way, and compare. This needs only the forward pass, and is far too slow to train with.");
  report.add(
      Verbatim{"numeric = (E(w + ε) - E(w - ε)) / 2ε\n"
               "error   = |tape - numeric| / max(1, |tape|, |numeric|)"});
  show_checks(report, options.seed);

  report.add(Heading{"How small a nudge?"});
  report.say(
      "A large ε measures the curve, not its slope; that error falls as ε². A tiny ε subtracts "
      "two losses that agree in nearly all their digits, and leaves rounding. Between them a right "
      "gradient agrees to about nine digits in f64, while a mistake stays at every ε. f32 has too "
      "few digits to leave such a gap, so the check insists on f64.");
  show_step_sizes(report, options.seed);
  return report;
}

}  // namespace reel
