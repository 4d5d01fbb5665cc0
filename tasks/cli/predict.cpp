#include <reel/tasks/json.h>
#include <reel/tasks/predictor.h>

#include <algorithm>
#include <utility>

#include "cli/commands.h"
#include "cli/line_reader.h"
#include "cli/output.h"

namespace reel::cli {
namespace {

constexpr std::size_t kWorthAWrite = 1 << 14;  // bytes

/// Prints a line for every text. One that cannot be read gets an error object in its place.
class Answerer {
 public:
  explicit Answerer(const PredictCommand& command)
      : predictor_(load_predictor(command.model, choose_device(command.device))),
        batch_(command.batch) {
    predictor_->set_now(command.now);
    if (command.explain) predictor_->explain();
  }

  void answer(const std::vector<std::string>& texts) {
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    std::string lines;
    for (std::size_t first = 0; first < views.size(); first += batch_) {
      lines += answers_to(std::span(views).subspan(first, std::min(batch_, views.size() - first)));
      if (lines.size() >= kWorthAWrite) print(std::exchange(lines, {}));
    }
    print(lines);  // before any more is read
  }

  bool all_answered() const { return all_answered_; }

 private:
  std::string answers_to(std::span<const std::string_view> texts) {
    std::string lines;
    try {
      for (const std::string_view text : texts) {
        if (text.size() > LineReader::kMaxLineBytes)
          throw Error("the text is over the limit of 1 MiB");
      }
      for (const Prediction& prediction : predictor_->predict(texts))
        lines.append(to_json(prediction)).push_back('\n');
      done_ += texts.size();
    } catch (const DeviceError&) {
      throw;  // no line is to blame
    } catch (const Error& error) {
      if (texts.size() > 1) {
        for (const std::string_view& text : texts) lines += answers_to({&text, 1});
        return lines;
      }
      const std::string message = fmt::format("line {}: {}", ++done_, error.what());
      say("reel: " + message);
      all_answered_ = false;
      lines = error_json(message) + '\n';
    }
    return lines;
  }

  std::unique_ptr<TextPredictor> predictor_;
  std::size_t batch_;
  std::size_t done_ = 0;
  bool all_answered_ = true;
};

}  // namespace

int run(const PredictCommand& command) {
  Answerer answerer(command);
  answerer.answer(command.texts);
  if (command.texts.empty()) {
    LineReader reader;
    for (auto lines = reader.next_lines(); !lines.empty(); lines = reader.next_lines())
      answerer.answer(lines);
  }
  return answerer.all_answered() ? 0 : 1;
}

}  // namespace reel::cli
