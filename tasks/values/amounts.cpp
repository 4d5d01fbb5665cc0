#include "values/amounts.h"

#include <algorithm>
#include <ranges>

namespace reel::values {
namespace {

bool is_conjunction(const Lexeme& word) {
  constexpr std::array<std::string_view, 6> kAll = {"and", ",", "plus", "with", "&", "+"};
  return std::ranges::contains(kAll, word.text);
}

bool starts_unclear(Words words) {
  // Fractions, millions or metres, and the 2 of "a 2 bedroom suite".
  static const std::vector<WordPattern> unclear = {"half|quarter", "a|one <ordinal>",
                                                   "<number> m|b",
                                                   "a <number> -? bedroom|bed|person|star|night"};
  Captures found;
  return words.front().is(kVague) || std::ranges::any_of(unclear, [&](const WordPattern& own) {
           return own.match(words, found) > 0;
         });
}

/// By the noun at the front. In "my son's friends" and "double rooms", what is counted comes later.
std::optional<double> implied_by(Words words) {
  const Lexeme& noun = words.front();
  if (words.size() > 1 && noun.value == 1 && noun.text != "i") return std::nullopt;
  return noun.value;
}

/// Of one thing in a list: "two adults", "a double room", "my 3 year old".
std::optional<double> count_of(Words words) {
  static const WordPattern age = "<number> -? <unit> -? old";
  static const WordPattern negative = "-|minus|negative <number>";
  static const WordPattern couples = "<number> couples|pairs";
  std::optional<double> number, implied;
  bool describes = false;  // a number would, as in "a room for 2"
  for (Captures found; !words.empty(); words = words.subspan(1)) {
    if (starts_unclear(words)) return std::nullopt;
    if (const std::size_t taken = age.match(words, found)) {
      implied = 1;
      words = words.subspan(taken - 1);
    } else if (negative.match(words, found) > 0) {
      if (!set_once(number, -found[0].value)) return std::nullopt;
      words = words.subspan(1);
    } else if (words.front().is(kNumber | kOrdinal)) {
      if (describes) return std::nullopt;
      if (!set_once(number, words.front().value * (couples.match(words, found) > 0 ? 2 : 1)))
        return std::nullopt;
    } else if (const Lexeme& word = words.front(); word.is(kCountable) && !implied) {
      describes = word.text != "i";
      implied = implied_by(words);
    }
  }
  return number ? number : implied;
}

struct MoneyParts {
  std::optional<double> amount, cents, sign;
  std::optional<std::string_view> currency;

  bool is_whole() const { return amount || cents; }
};

/// "$5 CAD" names one currency, and "£5 USD" two.
bool pay_in(MoneyParts& p, std::string_view code) {
  const auto is_dollar = [](std::string_view own) { return own.ends_with('d') || own == "mxn"; };
  if (p.currency == code || (code == "usd" && p.currency && is_dollar(*p.currency))) return true;
  if (p.currency == "usd" && is_dollar(code)) p.currency.reset();
  return set_once(p.currency, code);
}

Rules<MoneyParts> money_rules() {
  using P = MoneyParts&;
  using C = const Captures&;
  return {
      {"and? <count> cents|c",
       [](P p, C c) { return set_once(p.cents, c[0].value) && p.currency != "gbp"; }},
      {"and? <count> pence|p",
       [](P p, C c) { return set_once(p.cents, c[0].value) && pay_in(p, "gbp"); }},
      {"<number> m", [](P p, C c) { return set_once(p.amount, 1e6 * c[0].value); }},
      {"<count> <currency> and? <whole>",
       [](P p, C c) {
         return c[2].value < 100 && c[0].decimals == 0 && set_once(p.amount, c[0].value) &&
                pay_in(p, c[1].text) && set_once(p.cents, c[2].value);
       }},
      // 1.000 is a thousand in much of Europe.
      {"<number>", [](P p, C c) { return c[0].decimals != 3 && set_once(p.amount, c[0].value); }},
      {"a <currency>", [](P p, C c) { return set_once(p.amount, 1) && pay_in(p, c[0].text); }},
      {"a? fiver", [](P p, C) { return set_once(p.amount, 5) && pay_in(p, "gbp"); }},
      {"a? tenner", [](P p, C) { return set_once(p.amount, 10) && pay_in(p, "gbp"); }},
      {"-|minus", [](P p, C) { return !p.amount && set_once(p.sign, -1); }},
      {"canadian|c|ca dollars", [](P p, C) { return pay_in(p, "cad"); }},
      {"australian|au dollars", [](P p, C) { return pay_in(p, "aud"); }},
      {"swiss francs|franc", [](P p, C) { return pay_in(p, "chf"); }},
      {"<currency>", [](P p, C c) { return pay_in(p, c[0].text); }},
      {"us|american|british|sterling|japanese|indian|around|just|only|?|!"},
      {".", [](P p, C) { return p.is_whole(); }},
  };
}

}  // namespace

std::optional<double> read_number(Words words) {
  // "me with my dad" are two, but "a room with two beds" is not three.
  if (std::ranges::contains(words, "with", &Lexeme::text) && words[0].text != "i" &&
      words[0].text != "me")
    return std::nullopt;
  double sum = 0;
  int things = 0, bare_numbers = 0;
  const auto in_one_thing = [](const Lexeme& a, const Lexeme& b) {
    return is_conjunction(a) == is_conjunction(b);
  };
  for (const Words thing : words | std::views::chunk_by(in_one_thing)) {
    if (is_conjunction(thing.front())) continue;
    const std::optional<double> count = count_of(thing);
    if (!count) return std::nullopt;
    sum += *count;
    ++things;
    bare_numbers += thing.back().is(kNumber | kOrdinal) ? 1 : 0;
  }
  // "2 and 3" and "1,5" are no sums.
  if (things == 0 || bare_numbers > 1) return std::nullopt;
  if (things > 1 && words.size() > 2 && words[0].is(kNumber) && words[2].is(kNumber))
    return std::nullopt;
  return sum;
}

std::optional<Money> read_money(Words words) {
  static const Rules<MoneyParts> rules = money_rules();
  const std::optional<MoneyParts> parts = parse(words, rules);
  if (!parts) return std::nullopt;
  return Money{
      parts->sign.value_or(1) * (parts->amount.value_or(0) + parts->cents.value_or(0) / 100),
      parts->currency.value_or("")};
}

}  // namespace reel::values
