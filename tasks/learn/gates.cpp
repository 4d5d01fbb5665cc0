// Heat maps of all that a recurrent layer computes over a text.

#include <reel/layers/linear.h>
#include <reel/tasks/text/unicode.h>
#include <reel/tasks/text_trace.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/limits.h"
#include "learn/toys.h"

namespace reel {
namespace {

// ---- The lesson's own model: is this character inside brackets? inside quotes? ----

constexpr int kOther = 0, kSpace = 1, kOpen = 2, kClose = 3, kQuote = 4, kKinds = 5;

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
  const auto loss_of = [&](Tape& tape) {
    Symbols texts;
    Grid wanted;
    for (int i = 0; i < 8; ++i) add_example(texts, wanted, random);
    return binary_cross_entropy(out(lstm(one_hot(tape, texts, kKinds))).data,
                                Ragged::from(context, wanted, 2).data);
  };
  // Some seeds take longer to find the quotes.
  for (int round = 0; round < 8; ++round) {
    if (fit(context, adam, 600, loss_of).points.back()[1] < 0.005) break;
  }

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
    if (token == "\n") token = "↵";
    if (token == "\t") token = "→";
  }
  return tokens;
}

/// Those whose h has the widest range over the text, in their own order.
std::vector<int> liveliest_units(const Grid& h) {
  std::vector<int> units(h.front().size());
  std::ranges::iota(units, 0);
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

Verbatim equations_of(Cell cell) {
  if (cell == Cell::lstm)
    return {"c_t = forget × c_{t-1} + input × candidate\nh_t = output × tanh(c_t)"};
  if (cell == Cell::gru)
    return {
        "candidate = tanh(U x_t + reset × W h_{t-1})\nh_t = update × h_{t-1} + (1 - update) × "
        "candidate"};
  return {"h_t = f(U x_t + W h_{t-1} + b)"};
}

std::vector<HeatMap> maps_of(const Trace& pass, const std::vector<int>& units) {
  std::vector<HeatMap> maps;
  const auto add = [&](const Signal& signal, const std::string& title, bool is_signed) {
    maps.push_back(scaled(over_time({.id = signal.name, .title = title, .is_signed = is_signed},
                                    signal.value, units)));
  };
  for (const Signal& gate : pass.gates) {
    const bool is_candidate = gate.name == "candidate";
    add(gate, fmt::format("The {}{}", gate.name, is_candidate ? "" : " gate"), is_candidate);
  }
  if (!pass.c.value.empty()) add(pass.c, "The cell c", true);
  add(pass.h, "The state h", true);

  std::vector<double> sizes(pass.steps());
  std::ranges::transform(pass.z.grad, sizes.begin(), [](const auto& step) { return norm(step); });
  const double greatest = std::ranges::max(sizes);
  for (double& size : sizes) size /= greatest > 0 ? greatest : 1;
  maps.push_back({.id = "gradient",
                  .title = "The size of dE/dz, as a share of its greatest",
                  .y_label = "unit",
                  .rows = {"all"},
                  .values = {sizes}});
  return maps;
}

/// A long text is shown a band at a time, so that the maps of one place stand together.
void show_in_bands(Report& report, const std::string& id, const std::vector<HeatMap>& maps,
                   const std::vector<std::string>& labels, const char* x_label) {
  const auto is_letter = [](const std::string& label) { return code_points(label).size() == 1; };
  const Index count = std::ssize(labels);
  const Index band = 2 * std::ranges::count_if(labels, is_letter) > count ? 56 : 16;
  for (Index first = 0; first < count; first += band) {
    const Index last = std::min(count, first + band);
    if (count > band) report.say(fmt::format("Tokens {} to {}:", first + 1, last));
    for (HeatMap map : maps) {
      map.id = id + map.id + (first > 0 ? fmt::format("-{}", first) : "");
      map.x_label = x_label;
      map.columns.assign(labels.begin() + first, labels.begin() + last);
      for (std::vector<double>& row : map.values) row = {row.begin() + first, row.begin() + last};
      report.add(std::move(map));
    }
  }
}

/// `maps` are any to show before the layer's own.
void show_pass(Report& report, const std::string& id, const TextTrace& text, const Trace& pass,
               std::vector<HeatMap> maps = {}) {
  report.add(equations_of(pass.cell));
  const std::vector<int> units = liveliest_units(pass.h.value);
  if (const std::size_t all = pass.h.value.front().size(); units.size() < all) {
    report.say(fmt::format("Of its {} units, these are the {} whose h varies most over this text.",
                           all, units.size()));
  }
  report.say(fmt::format("The last map shows how much each step matters to E, which here is {}.",
                         text.objective));
  std::ranges::move(maps_of(pass, units), std::back_inserter(maps));
  show_in_bands(report, id, maps, labels_of(text.tokens),
                pass.backward ? "token, read from right to left" : "token");
}

void show_own_model(Report& report, const LessonOptions& options) {
  Grid answers;
  const TextTrace text = trace_own_model(
      options.text.value_or(R"(She said "wait (a bit) for me" and left (at last).)"), options.seed,
      answers);
  report.say(
      "This LSTM has six units. It has just learned, from random texts, to say at each character "
      "whether it is inside brackets, and whether it is inside quotes. Both need memory. Look for "
      "a unit "
      "whose cell changes at a bracket or a quote, and then holds. Then see what its forget and "
      "input gates do there, and in between.");
  const HeatMap inside{.id = "answers",
                       .title = "Its answers: the probability of being inside",
                       .y_label = "inside",
                       .rows = {"brackets", "quotes"}};
  show_pass(report, "", text, text.passes.front(), {over_time(inside, answers)});
}

}  // namespace

Report gates_lesson(const LessonOptions& options) {
  Report report{.title = "Inside the gates"};
  report.say(
      "In each map, time runs across and each row is one unit. A gate lies between 0, for shut, "
      "and 1, for open.");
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
