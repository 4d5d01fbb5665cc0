// Parses the command line. Exit status: 0 on success, 1 with a one-line cause, 2 for a wrong call.

#include <reel/tasks/nlu/settings.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "cli/commands.h"
#include "cli/output.h"

namespace reel::cli {
namespace {

constexpr int kFailure = 1, kWrongCall = 2;

/// Passes a number for which `holds` is true. `what` completes "must be".
CLI::Validator number(const std::string& what, bool (*holds)(double)) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    const bool valid =
        CLI::detail::lexical_cast(text, value) && std::isfinite(value) && holds(value);
    return valid ? "" : fmt::format("must be {}, not {}", what, text);
  };
  return {check, ""};
}

/// Also drops leading zeros, which would otherwise make it octal.
CLI::Validator whole_number(Index least, Index most) {
  const auto check = [=](std::string& text) {
    Index value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
      return fmt::format("must be a whole number from {} to {}, not {}", least, most, text);
    }
    text = std::to_string(value);
    return std::string();
  };
  return {check, ""};
}

void add_device_options(CLI::App& app, DeviceChoice& device) {
  const auto is_device = [](const std::string& name) {
    return is_device_name(name) ? "" : "must be auto, cpu, cuda or cuda:N";
  };
  app.add_option("--device", device.name, "auto, cpu, cuda or cuda:N")
      ->check(is_device)
      ->capture_default_str();
  app.add_option("--threads", device.threads, "CPU threads (default: every core)")
      ->transform(whole_number(1, 1024));
}

void add_reading_options(CLI::App& app, ReadOptions& reading) {
  app.add_option("--format", reading.format, "The data's format (default: told from its content)")
      ->check(CLI::IsMember(format_names()));
  app.add_option("--encoding", reading.encoding, "The data's encoding")->capture_default_str();
  reading.warn = [](const std::string& warning) { say("reel: " + warning); };
}

CLI::App* add_command(CLI::App& reel, TrainCommand& c) {
  CLI::App* app = reel.add_subcommand("train", "Train an intent and slot model");
  const CLI::Validator rate =
      number("at least 0 and below 1", [](double x) { return x >= 0 && x < 1; });
  app->add_option("DATA", c.data, "Files or folders of examples")->required();
  app->add_option("-o,--output", c.output, "The model to write")->required();
  app->add_option("--dev", c.dev, "Examples that choose the best epoch")->allow_extra_args(false);
  app->add_option("--preset", c.preset, "The model and recipe to start from")
      ->check(CLI::IsMember(preset_names()))
      ->capture_default_str();
  app->add_option("--cell", c.cell, "What reads the words (default: lstm)")
      ->check(CLI::IsMember(encoder_names()));
  app->add_option("--hidden", c.hidden, "Hidden units, in each direction (default: 128)")
      ->transform(whole_number(1, 4096));
  app->add_option("--layers", c.layers, "Hidden layers (default: 1)")
      ->transform(whole_number(1, 16));
  app->add_option("--epochs", c.epochs, "Run exactly this many (default: stop by itself)")
      ->transform(whole_number(1, 1'000'000));
  app->add_option("--batch", c.batch, "Examples in each step (default: 32)")
      ->transform(whole_number(1, 65'536));
  app->add_option("--optimizer", c.optimizer, "How weights are updated (default: adamw)")
      ->check(CLI::IsMember(optimizer_names()));
  app->add_option("--lr", c.learning_rate, "The learning rate")
      ->check(number("above 0", [](double x) { return x > 0; }));
  app->add_option("--dropout", c.dropout, "On word vectors and hidden layers")->check(rate);
  app->add_option("--recurrent-dropout", c.recurrent_dropout, "On the state between steps")
      ->check(rate);
  app->add_option("--bptt", c.bptt, "Stop gradients every this many words (default: never)")
      ->transform(whole_number(0, 1'000'000));
  app->add_option("--seed", c.seed, "Decides every random choice (default: 1)")
      ->transform(whole_number(0, std::numeric_limits<Index>::max()));
  app->add_option("--log", c.log, "Write a JSON line for each epoch to this file");
  app->add_option("--precision", c.device.precision, "The arithmetic")
      ->check(CLI::IsMember({"fp32", "tf32", "bf16"}))
      ->capture_default_str();
  add_reading_options(*app, c.reading);
  add_device_options(*app, c.device);
  return app;
}

CLI::App* add_command(CLI::App& reel, EvalCommand& c) {
  CLI::App* app = reel.add_subcommand("eval", "Score a model on labelled examples");
  app->add_option("MODEL", c.model, "A trained model")->required();
  app->add_option("DATA", c.data, "Files or folders of examples")->required();
  app->add_flag("--json", c.json, "Print one JSON object, with scores from 0 to 1");
  add_reading_options(*app, c.reading);
  add_device_options(*app, c.device);
  return app;
}

CLI::App* add_command(CLI::App& reel, PredictCommand& c) {
  CLI::App* app = reel.add_subcommand("predict", "Print a JSON line for each text");
  app->add_option("MODEL", c.model, "A trained model")->required();
  app->add_option("TEXT", c.texts, "Texts (default: each line of standard input)");
  app->add_option("--batch", c.batch, "The most lines to answer at once")
      ->transform(whole_number(1, 65'536))
      ->capture_default_str();
  add_device_options(*app, c.device);
  return app;
}

int parse_and_run(int argc, char** argv) {
  CLI::App reel("Train and run small recurrent networks.", "reel");
  reel.set_version_flag("--version", "reel " REEL_VERSION);
  TrainCommand train;
  EvalCommand eval;
  PredictCommand predict;
  const CLI::App* train_app = add_command(reel, train);
  const CLI::App* eval_app = add_command(reel, eval);
  const CLI::App* predict_app = add_command(reel, predict);
  reel.require_subcommand(0, 1);
  try {
    reel.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return reel.exit(error);
    say(fmt::format("reel: {} (see --help)", error.what()));
    return kWrongCall;
  }
  if (*train_app) return run(train);
  if (*eval_app) return run(eval);
  if (*predict_app) return run(predict);
  std::fputs(reel.help().c_str(), stderr);
  return kWrongCall;
}

}  // namespace
}  // namespace reel::cli

int main(int argc, char** argv) {
  try {
    return reel::cli::parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("reel: out of memory; try a smaller --batch or --hidden\n", stderr);
  } catch (const std::exception& error) {
    reel::cli::say(std::string("reel: ") + error.what());
  }
  return reel::cli::kFailure;
}
