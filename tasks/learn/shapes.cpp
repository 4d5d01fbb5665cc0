// The five shapes of sequence problem. Each maps a string to a string, with the same few layers
// wired in another way.

#include <reel/layers/embedding.h>
#include <reel/layers/mlp.h>

#include <algorithm>

#include "learn/toys.h"

namespace reel {
namespace {

constexpr std::string_view kSymbols =
    ".*0123456789abcdefghijklmnopqrstuvwxyz";  // "." ends an answer
constexpr Index kKinds = kSymbols.size(), kWidth = 48;
constexpr int kLongestAnswer = 8;

struct Pair {
  std::string question, answer;
};

struct Layers {
  explicit Layers(Context& context)
      : embed(context, kKinds, kWidth, {.deviation = 1}),
        mlp(context, {.input = kWidth, .hidden = {kWidth}, .output = kKinds}),
        reader(context, {.input = kWidth, .hidden = kWidth}),
        writer(context, {.input = kWidth, .hidden = kWidth}),
        out(context, kWidth, kKinds) {}

  Embedding embed;
  Mlp mlp;
  Lstm reader, writer;
  Linear out;
};

// Each wiring gives the scores of the answers' symbols, from the questions `x`. A wiring that
// writes is also given `said`: each answer so far, after a ".".

Sequence one_step(Var rows) {
  return {rows, Layout(rows.tape().context(), std::vector(rows.size(0), 1))};
}

Sequence one_to_one(const Layers& net, const Sequence& x, const Sequence& /*said*/) {
  return net.mlp(x);
}

Sequence one_to_many(const Layers& net, const Sequence& x, const Sequence& said) {
  const Var start = unsqueeze(x.last(), 0);
  return net.out(net.writer.run(said, {.h = tanh(start), .c = start}).output);
}

Sequence many_to_one(const Layers& net, const Sequence& x, const Sequence& /*said*/) {
  return one_step(net.out(net.reader(x).last()));
}

Sequence encoder_decoder(const Layers& net, const Sequence& x, const Sequence& said) {
  return net.out(net.writer.run(said, net.reader.run(x).state).output);
}

Sequence tag_each_step(const Layers& net, const Sequence& x, const Sequence& /*said*/) {
  return net.out(net.reader(x));
}

std::string digits(int least, int most, std::mt19937& random) {
  std::string text(least + below(most - least + 1, random), '0');
  for (char& digit : text) digit = static_cast<char>('0' + below(10, random));
  return text;
}

Pair vowel_or_consonant(std::mt19937& random) {
  const auto letter = static_cast<char>('a' + below(26, random));
  return {{letter}, std::string_view("aeiou").contains(letter) ? "v" : "c"};
}

Pair name_of_digit(std::mt19937& random) {
  constexpr std::array kNames = {"zero.", "one.", "two.",   "three.", "four.",
                                 "five.", "six.", "seven.", "eight.", "nine."};
  const int digit = below(10, random);
  return {std::to_string(digit), kNames[digit]};
}

Pair digit_after_star(std::mt19937& random) {
  const std::string after = digits(1, 4, random);
  return {digits(0, 4, random).append("*").append(after), after.substr(0, 1)};
}

Pair reversal(std::mt19937& random) {
  const std::string text = digits(2, 5, random);
  return {text, std::string(text.rbegin(), text.rend()) + '.'};
}

Pair greatest_so_far(std::mt19937& random) {
  Pair pair{digits(4, 8, random)};
  char greatest = '0';
  for (const char digit : pair.question) pair.answer += greatest = std::max(greatest, digit);
  return pair;
}

struct Problem {
  const char *name, *task, *picture;
  Pair (*draw)(std::mt19937&);
  Sequence (*scores)(const Layers&, const Sequence& x, const Sequence& said);
  bool writes;
  int updates;
};

constexpr std::array<Problem, 5> kProblems = {{
    {"one to one", "Is a letter a vowel (v) or a consonant (c)? With no sequence, an MLP will do.",
     "  y\n  |\n[MLP]\n  |\n  x", vowel_or_consonant, one_to_one, false, 100},
    {"one to many",
     "Spell a digit's name. The input sets the first state, and each letter written is the next "
     "input.",
     "      y0   y1   y2\n      |    |    |\nx -> [ ]->[ ]->[ ]\n      |    |    |\n      .    y0  "
     " y1",
     name_of_digit, one_to_many, true, 100},
    {"many to one",
     "Which digit follows the star? Only the last state is read, so it must hold the answer.",
     "           y\n           |\n[ ]->[ ]->[ ]\n |    |    |\n x0   x1   x2", digit_after_star,
     many_to_one, false, 400},
    {"encoder-decoder",
     "Write the digits backwards. One LSTM reads, and its last state is the first of another, "
     "which writes.",
     "                y0   y1   y2\n                |    |    |\n[ ]->[ ]->[ ]=>[ ]->[ ]->[ ]\n |  "
     "  |    |    |    |    |\n x0   x1   x2   .    y0   y1",
     reversal, encoder_decoder, true, 800},
    {"a tag at each step",
     "Say the greatest digit so far. Every state is read, and every step has a loss.",
     " y0   y1   y2\n |    |    |\n[ ]->[ ]->[ ]\n |    |    |\n x0   x1   x2", greatest_so_far,
     tag_each_step, false, 300},
}};

Ragged ids_of(Context& context, std::span<const Pair> pairs,
              const std::function<std::string(const Pair&)>& part) {
  Symbols ids;
  for (const Pair& pair : pairs) {
    std::vector<int>& own = ids.emplace_back();
    for (const char symbol : part(pair)) own.push_back(static_cast<int>(kSymbols.find(symbol)));
  }
  return Ragged::from(context, ids);
}

/// The last symbol of each answer is never an input.
Sequence scores_of(Tape& tape, const Problem& problem, const Layers& net,
                   std::span<const Pair> pairs) {
  const auto said = [](const Pair& pair) {
    return '.' + pair.answer.substr(0, pair.answer.size() - 1);
  };
  return problem.scores(net, net.embed(tape, ids_of(tape.context(), pairs, &Pair::question)),
                        net.embed(tape, ids_of(tape.context(), pairs, said)));
}

/// Replaces the answers with the network's own. One that writes gains a symbol each time round.
std::vector<Pair> answered(Context& context, const Problem& problem, const Layers& net,
                           std::vector<Pair> pairs) {
  for (Pair& pair : pairs) pair.answer.clear();
  for (int round = 0; round < (problem.writes ? kLongestAnswer : 1); ++round) {
    for (Pair& pair : pairs) pair.answer += '.';
    Tape tape(context, Mode::predict);
    const Sequence scores = scores_of(tape, problem, net, pairs);
    const Symbols best =
        Ragged{max(scores.data.value(), -1).index, scores.layout}.to_vectors<int>();
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      pairs[i].answer.clear();
      for (const int id : best[i]) pairs[i].answer += kSymbols[id];
    }
  }
  for (Pair& pair : pairs)
    pair.answer.resize(std::min(pair.answer.find('.'), pair.answer.size() - 1) + 1);
  return pairs;
}

}  // namespace

Report shapes_lesson(const LessonOptions& options) {
  constexpr int kBatch = 32, kTrials = 500, kShown = 4;
  Report report{.title = "Five shapes of sequence problem"};
  report.say(
      "The same few layers serve all five. What changes is where the inputs go in, and where the "
      "loss is taken. Each [ ] is one step of an LSTM. docs/examples has a short program of each "
      "shape.");
  Table summary{"summary", {"shape", "updates", "% of whole answers right"}};
  LinePlot plot{"losses", "The losses as they learn", {"update"}, {"loss", true}};
  for (const Problem& problem : kProblems) {
    Context context(options.device, {.seed = options.seed});
    const Layers net(context);
    Adam adam(parameters(net.embed, net.mlp, net.reader, net.writer, net.out),
              {.learning_rate = 0.01, .clip_norm = 1});
    std::mt19937 random(options.seed);
    const auto draw = [&](int count) {
      std::vector<Pair> pairs(count);
      for (Pair& pair : pairs) pair = problem.draw(random);
      return pairs;
    };
    plot.series.push_back(fit(context, adam, problem.updates, [&](Tape& tape) {
      const std::vector<Pair> pairs = draw(kBatch);
      return cross_entropy(scores_of(tape, problem, net, pairs).data,
                           ids_of(context, pairs, &Pair::answer).data);
    }));
    plot.series.back().name = problem.name;

    const std::vector<Pair> trials = draw(kTrials);
    const std::vector<Pair> answers = answered(context, problem, net, trials);
    std::string id = problem.name;
    std::ranges::replace_if(id, [](char c) { return c == ' ' || c == '-'; }, '_');
    Table table{id, {"given", "should say", "says"}};
    double right = 0;
    for (int i = 0; i < kTrials; ++i) {
      right += answers[i].answer == trials[i].answer ? 1 : 0;
      const bool is_new = std::ranges::count(table.rows, trials[i].question,
                                             [](const auto& row) { return row[0].text; }) == 0;
      if (is_new && std::ssize(table.rows) < kShown)
        table.rows.push_back({trials[i].question, trials[i].answer, answers[i].answer});
    }
    report.add(Heading{problem.name});
    report.say(problem.task);
    report.add(Verbatim{problem.picture});
    report.add(table);
    summary.rows.push_back({problem.name,
                            {1.0 * problem.updates, ".0f"},
                            {100 * report.figure(id, right / kTrials), ".0f"}});
  }
  report.add(Heading{"How well they do"});
  report.say(fmt::format(
      "On {} fresh draws. The first two have so few questions that training met them all.",
      kTrials));
  report.add(summary);
  report.add(plot);
  return report;
}

}  // namespace reel
