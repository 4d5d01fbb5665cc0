// Heat maps of all that a recurrent layer computes over a text.

#include <reel/layers/linear.h>
#include <reel/tasks/text/unicode.h>
#include <reel/tasks/text_trace.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/toys.h"

namespace reel {
namespace {

// ---- The lesson's own model: is this character inside brackets? inside quotes? ----

enum Kind : std::uint8_t { kOther, kSpace, kOpen, kClose, kQuote, kKinds };

int kind_of(std::string_view character) {
  if (character == "(" || character == ")") return character == "(" ? kOpen : kClose;
  if (character == "\"" || character == "“" || character == "”") return kQuote;
  return character == " " ? kSpace : kOther;
}

/// Appends a random text, and its two answers for each character.
void add_example(Symbols& texts, Grid& answers, std::mt19937& random) {
  constexpr int kLength = 30;
  texts.emplace_back();
  answers.emplace_back();
  bool bracketed = false;
  bool quoted = false;
  for (int t = 0; t < kLength; ++t) {
    const int roll = below(10, random);
    int kind = roll < 4 ? kSpace : kOther;
    if (roll == 0) kind = (bracketed = !bracketed) ? kOpen : kClose;
    if (roll == 1) {
      quoted = !quoted;
      kind = kQuote;
    }
    texts.back().push_back(kind);
    answers.back().insert(answers.back().end(), {bracketed ? 1.0 : 0.0, quoted ? 1.0 : 0.0});
  }
}

/// Also gives the answers [steps][2].
TextTrace trace_own_model(std::string_view text, std::uint64_t seed, Grid& answers) {
  constexpr Index kHidden = 6;
  TextTrace found{.network = "the LSTM", .objective = "its answers at the last character"};
  Symbols kinds(1);
  const std::string composed = normalize(text);
  for (const std::string_view character : code_points(composed)) {
    found.tokens.emplace_back(character);
    kinds[0].push_back(kind_of(character));
  }
  check_trace_length(found.tokens.size());

  Context context(Device::reference(), {.seed = seed});
  const Lstm lstm(context, {.input = kKinds, .hidden = kHidden});
  const Linear out(context, kHidden, 2);
  Adam adam(parameters(lstm, out), {.learning_rate = 0.03, .clip_norm = 1});
  std::mt19937 random(seed);
  fit(context, adam, 600, [&](Tape& tape) {
    Symbols texts;
    Grid wanted;
    for (int i = 0; i < 8; ++i) add_example(texts, wanted, random);
    return binary_cross_entropy(out(lstm(one_hot(tape, texts, kKinds))).data,
                                Ragged::from(context, wanted, 2).data);
  });

  Tape tape(context, Mode::trace);
  const Sequence scores = out(lstm(one_hot(tape, kinds, kKinds)));
  tape.backward(sum(scores.last()));
  answers = to_grid(sigmoid(scores.data.value()));
  found.passes = trace(tape);
  return found;
}

// ---- Any model's ----

constexpr std::size_t kMostUnits = 12;

std::vector<std::string> labels_of(std::vector<std::string> tokens) {
  for (std::string& token : tokens) {
    if (token.size() > 1 && token.front() == ' ') token.erase(0, 1);
    if (token == "\n") token = "↵";
    if (token == "\t") token = "→";
  }
  return tokens;
}

/// Those whose h has the widest range over the text, in their own order.
std::vector<int> liveliest_units(const Grid& h) {
  std::vector<int> units(h.front().size());
  std::iota(units.begin(), units.end(), 0);
  std::ranges::stable_sort(units, std::greater(), [&](int unit) {
    const auto [least, most] =
        std::ranges::minmax_element(h, {}, [&](const auto& step) { return step[unit]; });
    return (*most)[unit] - (*least)[unit];
  });
  units.resize(std::min(units.size(), kMostUnits));
  std::ranges::sort(units);
  return units;
}

/// A gate lies within 1. A cell may pass that, but beyond 3 tanh shows no difference.
HeatMap scaled(HeatMap map) {
  for (const std::vector<double>& row : map.values) {
    for (const double value : row)
      map.limit = std::clamp(std::ceil(std::abs(value)), map.limit, 3.0);
  }
  return map;
}

void show_pass(Report& report, const std::string& id, const TextTrace& text, const Trace& pass) {
  const std::vector<int> units = liveliest_units(pass.h.value);
  if (units.size() < pass.h.value.front().size()) {
    report.say(fmt::format("Of its {} units, these are the {} whose h varies most over this text.",
                           pass.h.value.front().size(), units.size()));
  }
  const auto show = [&](const Signal& signal, const std::string& title, bool is_signed) {
    const HeatMap map{.id = id + signal.name,
                      .title = title,
                      .x_label = pass.backward ? "token, read from right to left" : "token",
                      .columns = labels_of(text.tokens),
                      .is_signed = is_signed};
    report.add(scaled(over_time(map, signal.value, units)));
  };
  for (const Signal& gate : pass.gates) {
    const bool is_candidate = gate.name == "candidate";
    show(gate, fmt::format("The {}{}", gate.name, is_candidate ? "" : " gate"), is_candidate);
  }
  if (!pass.c.value.empty()) show(pass.c, "The cell c", true);
  show(pass.h, "The state h", true);

  HeatMap sizes{.id = id + "gradient",
                .title = "The size of dE/dz, as a share of its greatest",
                .x_label = "token",
                .columns = labels_of(text.tokens),
                .rows = {"all"},
                .values = Grid(1)};
  sizes.y_label = "unit";
  for (const std::vector<double>& step : pass.z.grad) sizes.values[0].push_back(norm(step));
  const double greatest = std::ranges::max(sizes.values[0]);
  for (double& size : sizes.values[0]) size /= greatest > 0 ? greatest : 1;
  report.say(fmt::format("The last map shows how much each step matters to E, which here is {}.",
                         text.objective));
  report.add(sizes);
}

void show_own_model(Report& report, const LessonOptions& options) {
  Grid answers;
  const TextTrace text = trace_own_model(
      options.text.value_or(R"(She said "wait (a bit) for me" and left (at last).)"), options.seed,
      answers);
  report.say(
      "This LSTM has six units. It has just learned, from random texts, to say at each character "
      "whether it is inside brackets, and whether it is inside quotes. Its answers:");
  report.add(over_time({.id = "answers",
                        .title = "The probability of being inside",
                        .x_label = "token",
                        .y_label = "inside",
                        .columns = labels_of(text.tokens),
                        .rows = {"brackets", "quotes"}},
                       answers));
  report.say(
      "Both need memory. Look for a unit whose cell changes at a bracket or a quote, and then "
      "holds. Then see what its forget and input gates do there, and in between.");
  show_pass(report, "", text, text.passes.front());
}

}  // namespace

Report gates_lesson(const LessonOptions& options) {
  Report report{.title = "Inside the gates"};
  report.say(
      "In each map, time runs across and each row is one unit. A gate lies between 0, for shut, "
      "and 1, for open. An LSTM uses them so:");
  report.add(Verbatim{"c_t = forget × c_{t-1} + input × candidate\nh_t = output × tanh(c_t)"});
  if (options.model.empty()) {
    show_own_model(report, options);
    return report;
  }
  int count = 0;
  for (const TextTrace& text :
       trace_model(options.model, options.text.value_or("Will it rain in Lisbon this weekend?"),
                   options.device)) {
    for (const Trace& pass : text.passes) {
      report.add(
          Heading{fmt::format("In {}: {} layer {}, {}", text.network, shape_of(pass.cell).name,
                              pass.layer + 1, pass.backward ? "backward" : "forward")});
      show_pass(report, fmt::format("pass{}-", count++), text, pass);
    }
  }
  return report;
}

}  // namespace reel
