// Parses the command line. Exit status: 0 on success, 1 with a one-line cause, 2 for a wrong call.

#include <reel/tasks/nlu/settings.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <span>

#include "cli/commands.h"
#include "cli/output.h"

namespace reel::cli {
namespace {

constexpr int kFailure = 1, kWrongCall = 2;

constexpr const char* kUsage = R"(Train and run small recurrent networks.

  reel train DATA... -o MODEL    train an intent and slot model
  reel eval MODEL DATA...        score it on labelled examples
  reel predict MODEL [TEXT...]   print a JSON line for each text, or each line of standard input
  reel check                     compare a device's kernels with the reference

reel COMMAND --help lists a command's options.
)";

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
  device.warn = [](const std::string& warning) { say("reel: " + warning); };
}

void add_precision_option(CLI::App& app, DeviceChoice& device) {
  app.add_option("--precision", device.precision, "The arithmetic; tf32 needs a GPU")
      ->check(CLI::IsMember({"fp32", "tf32", "bf16"}))
      ->capture_default_str();
}

void add_reading_options(CLI::App& app, ReadOptions& reading) {
  app.add_option("--format", reading.format, "The data's format (default: told from its content)")
      ->check(CLI::IsMember(format_names()));
  app.add_option("--encoding", reading.encoding, "The data's encoding")->capture_default_str();
  reading.warn = [](const std::string& warning) { say("reel: " + warning); };
}

void add_options(CLI::App& app, TrainCommand& c) {
  app.description("Train an intent and slot model. The defaults are the default preset's.");
  const CLI::Validator rate =
      number("a number that is at least 0 and below 1", [](double x) { return x >= 0 && x < 1; });
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_option("-o,--output", c.output, "The model to write")->required();
  app.add_option("--dev", c.dev, "Examples that choose the best epoch")->allow_extra_args(false);
  app.add_option("--preset", c.preset, "The model and recipe to start from")
      ->check(CLI::IsMember(preset_names()))
      ->capture_default_str();
  app.add_option("--cell", c.cell, "What reads the words (default: lstm)")
      ->check(CLI::IsMember(encoder_names()));
  app.add_option("--hidden", c.hidden, "Hidden units, in each direction (default: 128)")
      ->transform(whole_number(1, 4096));
  app.add_option("--layers", c.layers, "Hidden layers (default: 1)")
      ->transform(whole_number(1, 16));
  app.add_option("--epochs", c.epochs, "Run exactly this many (default: stop by itself)")
      ->transform(whole_number(1, 1'000'000));
  app.add_option("--batch", c.batch, "Examples in each step (default: 32)")
      ->transform(whole_number(1, 65'536));
  app.add_option("--optimizer", c.optimizer, "How weights are updated (default: adamw)")
      ->check(CLI::IsMember(optimizer_names()));
  app.add_option("--lr", c.learning_rate, "The learning rate")
      ->check(number("a number above 0, such as 0.01", [](double x) { return x > 0; }));
  app.add_option("--dropout", c.dropout, "On word vectors and hidden layers")->check(rate);
  app.add_option("--recurrent-dropout", c.recurrent_dropout, "On the state between steps")
      ->check(rate);
  app.add_option("--bptt", c.bptt, "Stop gradients every this many words (default: never)")
      ->transform(whole_number(0, 1'000'000));
  app.add_option("--seed", c.seed, "Decides every random choice (default: 1)")
      ->transform(whole_number(0, std::numeric_limits<Index>::max()));
  app.add_option("--log", c.log, "Write a JSON line for each epoch to this file");
  add_precision_option(app, c.device);
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, EvalCommand& c) {
  app.description("Score a model on labelled examples");
  app.add_option("MODEL", c.model, "A trained model")->required();
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_flag("--json", c.json, "Print one JSON object, with scores from 0 to 1");
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, PredictCommand& c) {
  app.description("Print a JSON line for each text");
  app.add_option("MODEL", c.model, "A trained model")->required();
  app.add_option("TEXT", c.texts, "Texts (default: each line of standard input)");
  app.add_option("--batch", c.batch, "The most lines to answer at once")
      ->transform(whole_number(1, 65'536))
      ->capture_default_str();
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, CheckCommand& c) {
  app.description(
      "Compare a device's kernels with the reference. auto is the GPU, if there is one.");
  app.add_option("--scope", c.scope, "quick: a sample; small: all but the benchmark shapes")
      ->check(CLI::IsMember({"quick", "small", "all"}))
      ->capture_default_str();
  app.add_option("--kernel", c.kernel, "Only this one");
  app.add_flag("--json", c.json, "Print one JSON object, with every failure");
  add_precision_option(app, c.device);
  add_device_options(app, c.device);
}

/// CLI11 would read "[a, b]" as a list of two. So such an argument gets a NUL in front, which no
/// real one has, until it has been parsed.
void parse_verbatim(CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> last_first(arguments.rbegin(), arguments.rend());
  for (std::string& argument : last_first) {
    if (argument.starts_with('[')) argument.insert(0, 1, '\0');
  }
  for (CLI::Option* option : app.get_options()) {
    option->transform(
        [](std::string text) { return text.starts_with('\0') ? text.erase(0, 1) : text; });
  }
  app.parse(last_first);
}

// Each command is a program of its own to CLI11, whose subcommands give "--" and "++" to the
// parent.
template <class Command>
int parse_and_run(std::string_view name, std::span<char*> arguments) {
  CLI::App app("", fmt::format("reel {}", name));
  Command command;
  add_options(app, command);
  try {
    parse_verbatim(app, arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    say(fmt::format("reel: {} (see reel {} --help)", error.what(), name));
    return kWrongCall;
  }
  return run(command);
}

int dispatch(std::span<char*> arguments) {
  const std::string_view name = arguments.empty() ? "" : arguments.front();
  if (name == "train") return parse_and_run<TrainCommand>(name, arguments.subspan(1));
  if (name == "eval") return parse_and_run<EvalCommand>(name, arguments.subspan(1));
  if (name == "predict") return parse_and_run<PredictCommand>(name, arguments.subspan(1));
  if (name == "check") return parse_and_run<CheckCommand>(name, arguments.subspan(1));
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? "reel " REEL_VERSION "\n" : kUsage);
    return 0;
  }
  if (name.empty()) {
    std::fputs(kUsage, stderr);
  } else {
    say(fmt::format("reel: unknown command {}; the commands are train, eval, predict and check",
                    name));
  }
  return kWrongCall;
}

}  // namespace
}  // namespace reel::cli

int main(int argc, char** argv) {
  try {
    return reel::cli::dispatch(std::span(argv, argc).subspan(1));
  } catch (const std::bad_alloc&) {
    std::fputs("reel: out of memory; try a smaller --batch or --hidden\n", stderr);
  } catch (const std::exception& error) {
    reel::cli::say(std::string("reel: ") + error.what());
  }
  return reel::cli::kFailure;
}
