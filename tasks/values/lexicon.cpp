// The words that the grammar knows more of than their spelling.

#include <ranges>
#include <unordered_map>

#include "values/words.h"

namespace reel::values {
namespace {

/// Words are parted by spaces, and the spellings of one by slashes.
struct Entries {
  unsigned roles;
  double first, step;  // of their values
  std::string_view words;
};

constexpr unsigned kCardinal = kNumber | kWhole | kCount;

constexpr Entries kLexicon[] = {
    {kCardinal, 0, 1,
     "zero/nought one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
     "fifteen sixteen seventeen eighteen nineteen"},
    {kCardinal, 20, 10, "twenty thirty forty/fourty fifty sixty seventy eighty ninety"},
    {kOrdinal, 1, 1,
     "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
     "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"},
    {kOrdinal, 20, 10, "twentieth thirtieth"},
    {kScale, 12, 0, "dozen"},
    {kScale, 1e2, 0, "hundred"},
    {kScale, 1e3, 0, "thousand/k/grand"},
    {kScale, 1e6, 0, "million/mil/mn"},
    {kScale, 1e9, 0, "billion/bn"},
    {kCount, 1, 0, "a/an"},
    {kCount | kCountable, 2, 0, "couple/pair"},
    {kCount | kVague, 3, 0, "few"},
    {kMonth, 1, 1,
     "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
     "september/sep/sept october/oct november/nov december/dec"},
    {kWeekday, 0, 1,
     "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri "
     "saturday/sat sunday/sun"},
    {kUnit, 0, 1,
     "minute/minutes/min/mins hour/hours/hr/hrs/h day/days week/weeks/wk/wks fortnight/fortnights "
     "month/months quarter/quarters year/years/yr/yrs"},
    {kShift, -1, 1, "last/past/previous this/current next/following"},
    {kPart, 0, 1, "morning/mornings afternoon/afternoons evening/evenings night/nights/nite"},
    {kCurrency, 0, 0,
     "usd/$/dollar/dollars/buck/bucks gbp/£/pound/pounds/quid eur/€/euro/euros jpy/¥/yen "
     "inr/₹/rupee/rupees chf cad aud nzd hkd sgd cny/yuan/rmb krw/₩ sek nok dkk pln/zloty brl mxn "
     "zar/rand"},
    {kCountable, 0, 0, "no none without nobody"},
    {kCountable, 1, 0,
     "i me myself him her another alone person adult guest passenger traveller traveler man woman "
     "wife husband spouse partner girlfriend boyfriend fiance fiancee friend colleague mother mom "
     "mum father dad brother sister son daughter child kid baby infant toddler teenager teen boy "
     "girl nephew niece cousin aunt uncle grandmother grandma grandfather grandpa grandson "
     "granddaughter grandchild room bedroom suite single double twin triple bed apartment ticket "
     "seat "
     "table"},
    {kCountable, 2, 0, "both twins parents"},
    {kVague, 0, 0,
     "or than over under above below least most some several many not between "
     "halves thirds fifths"},
    {0, 0, 0,
     "tomorrow/tmrw/tmr/tomorow/tommorow/tommorrow tonight/tonite christmas/xmas "
     "autumn/fall until/till/til/through/thru each/every coming/upcoming noon/midday "
     "cent/cents pence/penny/pennies start/beginning saint/st seconds/secs/sec "
     "around/about/approximately/approx/roughly/ish/exactly/precisely/sharp -/–/—/− "
     "valentine/valentines patrick/patricks weekend/weekends"},
};

auto parts(std::string_view text, char separator) {
  return text | std::views::split(separator) |
         std::views::transform([](auto part) { return std::string_view(part); });
}

std::unordered_map<std::string_view, Lexeme> index_lexicon() {
  std::unordered_map<std::string_view, Lexeme> index;
  for (const auto& [roles, first, step, words] : kLexicon) {
    double value = first;
    for (const std::string_view word : parts(words, ' ')) {
      for (const std::string_view spelling : parts(word, '/'))
        index[spelling] = {word.substr(0, word.find('/')), roles, value,
                           (roles & (kUnit | kPart)) != 0 && spelling.ends_with('s')};
      value += step;
    }
  }
  return index;
}

}  // namespace

Lexeme look_up(std::string_view word) {
  static const auto index = index_lexicon();
  const auto found = index.find(word);
  return found != index.end() ? found->second : Lexeme{word};
}

}  // namespace reel::values
