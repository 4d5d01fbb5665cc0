// An RNN of three units learns to say "ello" as it reads "hell".

#include <cmath>

#include "learn/toys.h"

namespace reel {
namespace {

constexpr int kHidden = 3, kUpdates = 200;

/// Shows every number of one forward pass, and returns the sum of its losses.
double show_activations(Report& report, const std::string& id, Context& context,
                        const Speller& speller) {
  Tape tape(context, Mode::trace);
  const Var scores = speller.scores(tape, "hell");
  const Grid outputs = to_grid(softmax(scores.value()));
  const Trace pass = trace(tape).front();
  const std::vector<double> losses = speller.losses(tape).value().to_vector();

  Table table{id, {"", "t = 0", "t = 1", "t = 2", "t = 3"}, {{"reads", "h", "e", "l", "l"}}};
  const auto add = [&](const char* name, const Grid& steps, std::string_view units) {
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      auto& row = table.rows.emplace_back(1, fmt::format("{}[{}]", name, units[unit]));
      for (const std::vector<double>& step : steps) row.emplace_back(step[unit], ".3f");
    }
  };
  add("z", pass.z.value, "012");
  add("s", pass.h.value, "012");
  add("V s", to_grid(scores.value()), Speller::kLetters);
  add("o", outputs, Speller::kLetters);
  table.rows.push_back({"should say", "e", "l", "l", "o"});
  extend(table.rows.emplace_back(1, "loss E"), losses, ".3f");
  report.add(table);

  const HeatMap letters{.x_label = "letter read", .columns = {"h", "e", "l", "l"}};
  HeatMap states = letters;
  states.id = id + "-state";
  states.title = "The state s";
  states.is_signed = true;
  report.add(over_time(states, pass.h.value));
  HeatMap next = letters;
  next.id = id + "-output";
  next.title = "The output o, a probability for each letter";
  next.y_label = "next letter";
  next.rows = {"h", "e", "l", "o"};
  report.add(over_time(next, outputs));
  return losses[0] + losses[1] + losses[2] + losses[3];
}

/// From "h", each letter is the likeliest after those so far.
std::string spell(Context& context, const Speller& speller) {
  std::string word = "h";
  while (word.size() < 5) {
    Tape tape(context, Mode::predict);
    word += Speller::kLetters
        [max(speller.scores(tape, word).value(), -1).index.to_vector<int>().back()];
  }
  return word;
}

}  // namespace

Report hello_lesson(const LessonOptions& options) {
  Context context(Device::reference(), {.seed = options.seed});
  const Speller speller(context, kHidden);
  Report report{.title = "An RNN learns \"hello\""};
  report.say(
      "The network reads h, e, l, l and should say e, l, l, o. After the first l comes another, "
      "and "
      "after the second comes o, so the letter alone cannot decide: the state must remember.");
  report.add(
      Verbatim{"z_t = U x_t + W s_{t-1} + b     x_t is the letter: a 1 among four places\n"
               "s_t = tanh(z_t)                 the state: three numbers, zeros at first\n"
               "o_t = softmax(V s_t)            a probability for each of h, e, l, o\n"
               "E_t = -log o_t[the next letter]"});

  report.add(Heading{"Before training"});
  const double before =
      report.figure("loss_before", show_activations(report, "before", context, speller));
  report.say(fmt::format(
      "The weights are random, and the losses sum to {:.2f}; blind guessing would give 4 ln 4 = "
      "{:.2f}. Fed its own answers, it writes \"{}\".",
      before, 4 * std::log(4), spell(context, speller)));

  report.add(Heading{fmt::format("After {} steps of gradient descent", kUpdates)});
  Sgd descent(speller.parameters(), {.learning_rate = 0.2, .momentum = 0, .clip_norm = 5});
  const Series losses =
      fit(context, descent, kUpdates, [&](Tape& tape) { return sum(speller.losses(tape)); });
  const double after =
      report.figure("loss_after", show_activations(report, "after", context, speller));
  const std::string word = spell(context, speller);
  report.figure("spells_hello", word == "hello" ? 1 : 0);
  report.say(
      fmt::format("The losses sum to {:.2f}, and from \"h\" it writes \"{}\". Compare the last two "
                  "columns: the "
                  "letter is the same, but the state is not, and so neither is the answer.",
                  after, word));
  report.add(LinePlot{
      "loss", "The loss as it learns", {"step"}, {"sum of the four losses", true}, {losses}});
  report.say(
      "These are all its weights. Each row is what one input or unit sends, so they are the "
      "transposes of those in the equations.");
  report.add(speller.weights(1));
  return report;
}

}  // namespace reel
