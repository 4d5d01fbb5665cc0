// The gradient of the last step's loss with respect to W: by hand, by the tape, by the fused
// kernel, and by finite differences.

#include <cmath>

#include "learn/toys.h"

namespace reel {
namespace {

constexpr int kHidden = 2, kLast = 3;

using Values = std::vector<double>;

struct Backward {
  std::array<Tensor, kLast + 1> ds, dz, terms;  // [1, hidden] twice, and [hidden, hidden]
};

/// s[k + 1] is s_k, and s[0] the zeros before the first step. `miss` is o_3 less the right answer.
Backward by_hand(const Tensor& s, const Tensor& miss, const Tensor& w, const Tensor& v) {
  const auto state = [&](int k) { return s.slice(0, k + 1, k + 2); };
  Backward found;
  Tensor ds = matmul(miss, v.transpose());
  for (int k = kLast; k >= 0; --k) {
    const Tensor dz = ds * (1 - state(k) * state(k));       // back through tanh
    found.terms[k] = matmul(state(k - 1).transpose(), dz);  // step k's use of W
    found.ds[k] = ds;
    found.dz[k] = dz;
    ds = matmul(dz, w.transpose());  // back through W, to the step before
  }
  return found;
}

Var last_loss(Tape& tape, const Speller& speller) { return select(speller.losses(tape), 0, kLast); }

Values by_differences(Context& context, const Speller& speller, const Tensor& w) {
  constexpr double kStep = 1e-6;
  Values slopes;
  for (Index i = 0; i < w.count(); ++i) {
    const Tensor weight = w.reshape({w.count()}).select(0, i);
    const double original = weight.item();
    const auto loss_at = [&](double value) {
      weight.fill(value);
      Tape tape(context, Mode::predict);
      return last_loss(tape, speller).value().item();
    };
    slopes.push_back((loss_at(original + kStep) - loss_at(original - kStep)) / (2 * kStep));
    weight.fill(original);
  }
  return slopes;
}

/// To one decimal, so that a reader can follow with a calculator.
void round_weights(const Speller& speller) {
  for (const auto& [name, parameter] : speller.parameters()) {
    const Tensor& value = parameter.value();
    Values rounded = value.to_vector();
    for (double& weight : rounded) weight = std::round(weight * (name == "V" ? 10 : 14)) / 10;
    value.assign(Tensor::from(value.context(), value.shape(), rounded));
  }
}

double length_of(const Tensor& x) { return norm(x.to_vector()); }

void show_steps(Report& report, const Trace& pass, const Table& output, const Backward& hand) {
  Table forward{"forward", {"k", "letter", "z[0]", "z[1]", "s[0]", "s[1]"}};
  Table backward{"backward",
                 {"k", "dE/ds[0]", "dE/ds[1]", "1 - s[0]²", "1 - s[1]²", "δ[0]", "δ[1]"}};
  for (int k = 0; k <= kLast; ++k) {
    const Values& s = pass.h.value[k];
    auto& row =
        forward.rows.emplace_back(std::vector<Datum>{std::to_string(k), std::string(1, "hell"[k])});
    extend(row, {pass.z.value[k][0], pass.z.value[k][1], s[0], s[1]}, ".4f");
    auto& back = *backward.rows.emplace(backward.rows.begin(), 1, std::to_string(k));
    extend(back, hand.ds[k].to_vector(), ".4f");
    extend(back, {1 - s[0] * s[0], 1 - s[1] * s[1]}, ".4f");
    extend(back, hand.dz[k].to_vector(), ".4f");
  }
  report.add(forward);
  report.add(output);
  report.add(Heading{"Backward"});
  report.say(
      "E_3 depends on s_3 directly, and on each earlier state only through the next. So one "
      "vector, δ_k = dE_3/dz_k, can be carried back a step at a time.");
  report.add(
      Verbatim{"dE/ds_3     = Vᵀ (o_3 - the right answer)\n"
               "δ_k         = dE/ds_k (1 - s_k²)           unit by unit\n"
               "dE/ds_{k-1} = Wᵀ δ_k"});
  report.add(backward);
}

void show_truncation(Report& report, const Backward& hand, const Tensor& total) {
  report.add(Heading{"Truncation"});
  report.say("Truncated BPTT stops early, and so keeps only the latest terms.");
  Table table{"truncation", {"steps kept", "size of the oldest term", "error, % of the gradient"}};
  Series sizes{.dots = true};
  Tensor missing = total;
  for (int k = kLast; k >= 0; --k) {
    missing = missing - hand.terms[k];
    table.rows.push_back({std::to_string(kLast + 1 - k),
                          {length_of(hand.terms[k]), ".4f"},
                          {100 * length_of(missing) / length_of(total), ".1f"}});
    sizes.points.push_back({static_cast<double>(k), length_of(hand.dz[k])});
  }
  report.add(table);
  report.add(
      LinePlot{"deltas", "The gradient on its way back", {"step k"}, {"size of δ_k"}, {sizes}});
}

}  // namespace

Report bptt_lesson(const LessonOptions& options) {
  Context context(Device::reference(), {.seed = options.seed});
  const Speller speller(context, kHidden);
  round_weights(speller);
  const Parameter w = speller.parameters()[1].parameter;
  const Values numeric = by_differences(context, speller, w.value());
  {
    Tape fused(context);
    fused.backward(last_loss(fused, speller));
  }
  Tape tape(context, Mode::trace);
  const Var loss = last_loss(tape, speller);
  tape.backward(loss);
  const Trace pass = trace(tape).front();

  Values states(kHidden);
  for (const Values& state : pass.h.value) states.append_range(state);
  const Tensor s = Tensor::from(context, {kLast + 2, kHidden}, states);
  const Tensor o = softmax(matmul(s.slice(0, kLast + 1, kLast + 2), speller.v.value()));
  const Tensor miss = o - Tensor::from(context, {4}, Values{0, 0, 0, 1});
  const Backward hand = by_hand(s, miss, w.value(), speller.v.value());

  Report report{.title = "Backpropagation through time, term by term"};
  report.say(
      "An RNN of two units reads h, e, l, l. How should W change to make o likelier at the end? "
      "These weights are shown as the code holds them, with a row for what each input or unit "
      "sends. So they are the transposes of those in the equations.");
  report.add(speller.weights(1));
  report.add(Heading{"Forward"});
  report.add(
      Verbatim{"z_k = U x_k + W s_{k-1} + b      s_k = tanh(z_k)      o_3 = softmax(V s_3)"});
  report.say(fmt::format(
      "The last output gives the letter o a probability of {:.4f}, so the loss is E_3 = {:.4f}.",
      report.figure("probability", o.to_vector()[3]), report.figure("loss", loss.value().item())));
  Table output{"output", {"letter", "h", "e", "l", "o"}, {{"o_3"}, {"less the right answer"}}};
  extend(output.rows[0], o.to_vector(), ".4f");
  extend(output.rows[1], miss.to_vector(), ".4f");
  show_steps(report, pass, output, hand);

  report.add(Heading{"The terms of dE_3/dW"});
  report.say(
      "W is used at every step, so its gradient is a sum. For the weight from unit i to unit j, "
      "step k's term is s_{k-1}[i] δ_k[j]. Step 0's is zero, as the state starts at zero.");
  Table table{"terms", {"", "0 → 0", "0 → 1", "1 → 0", "1 → 1"}};
  Tensor total = Tensor::zeros(context, w.value().shape());
  for (int k = kLast; k >= 0; --k) {
    extend(table.rows.emplace_back(1, fmt::format("k = {}", k)), hand.terms[k].to_vector(), ".6f");
    total = total + hand.terms[k];
  }
  extend(table.rows.emplace_back(1, "their sum"), total.to_vector(), ".6f");
  const auto compare = [&](const char* label, const char* name, const Values& other) {
    extend(table.rows.emplace_back(1, label), other, ".6f");
    return report.figure(name, length_of(total - Tensor::from(context, total.shape(), other)));
  };
  const double of_tape =
      compare("the tape", "gap_to_tape",
              {pass.w_grad[0][0], pass.w_grad[0][1], pass.w_grad[1][0], pass.w_grad[1][1]});
  const double of_fused = compare("the fused kernel", "gap_to_fused", w.grad().to_vector());
  const double of_numeric = compare("finite differences", "gap_to_finite_differences", numeric);
  report.add(table);
  report.say(fmt::format(
      "The sum differs from the tape's gradient by {:.0e}, from the fused kernel's by {:.0e}, and "
      "from finite differences by {:.0e}. Those use no calculus: they nudge each weight, and watch "
      "the loss.",
      of_tape, of_fused, of_numeric));
  show_truncation(report, hand, total);
  return report;
}

}  // namespace reel
