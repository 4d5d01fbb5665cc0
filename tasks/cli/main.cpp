// Parses the command line. Exit status: 0 on success, 1 with a one-line cause, 2 for a wrong call.

#include <fmt/format.h>
#include <reel/tasks/data/write.h>
#include <reel/tasks/learn/lessons.h>
#include <reel/tasks/nlu/settings.h>
#include <reel/tasks/option_ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <span>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/output.h"

namespace reel::cli {
namespace {

constexpr const char* kUsage = R"(Train and run small recurrent networks.

  reel train DATA... -o MODEL    train an intent and slot model
  reel eval MODEL DATA...        score it on labelled examples
  reel predict MODEL [TEXT...]   print a JSON line for each text, or each line of standard input
  reel serve MODEL               answer over HTTP, as Rasa does, with a page to try sentences
  reel quantize MODEL -o COPY    make a smaller and faster copy, with 8-bit weights
  reel export MODEL -o FILE.onnx write it for ONNX Runtime
  reel add MODEL DATA... -o NEW  give a retriever more examples
  reel crossval DATA...          train and test on each fold in turn
  reel tune DATA... -o MODEL     search for better settings
  reel stats DATA...             count examples and labels, and find conflicts
  reel convert DATA... -o FILE   write examples in another format
  reel grammar DATA...           print the templates and values that the examples use
  reel data get NAME             download a public data set
  reel check                     compare a device's kernels with the reference

  reel trigram dataset CORPUS... -o DIR   set a trigram's sentences beside real ones
  reel trigram train DIR -o MODEL         learn to tell them apart; eval and predict take the model
  reel trigram compare DIR                score classic features and the networks on them
  reel trigram rescore MODEL NBEST        choose among a speech recogniser's hypotheses

  reel lm train TEXT... -o MODEL   train a language model of characters or words; eval takes it
  reel lm sample MODEL             write with it

  reel learn LESSON [-o PAGE.html]   hello, bptt, vanishing, gates, shapes or gradcheck

reel COMMAND --help lists a command's options.
)";

CLI::Validator number(RealRange range) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    const bool valid = CLI::detail::lexical_cast(text, value) && range.holds(value);
    return valid ? "" : fmt::format("must be {}, not {}", range.what(), text);
  };
  return {check, ""};
}

/// Also drops leading zeros, which would otherwise make it octal.
CLI::Validator whole_number(WholeRange range) {
  const auto check = [=](std::string& text) {
    Index value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !range.holds(value)) {
      return fmt::format("must be {}, not {}", range.what(), text);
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
      ->transform(whole_number(kThreadRange));
  device.warn = [](const std::string& warning) { say("reel: " + warning); };
}

void add_precision_option(CLI::App& app, DeviceChoice& device) {
  app.add_option("--precision", device.precision, "The arithmetic; tf32 and bf16 need a GPU")
      ->check(CLI::IsMember({"fp32", "tf32", "bf16"}))
      ->capture_default_str();
}

void add_encoding_option(CLI::App& app, ReadOptions& reading) {
  app.add_option("--encoding", reading.encoding, "The data's encoding")->capture_default_str();
  reading.warn = [](const std::string& warning) { say("reel: " + warning); };
}

void add_seed_option(CLI::App& app, auto& seed) {
  app.add_option("--seed", seed, "Decides every random choice (default: 1)")
      ->transform(whole_number(kSeedRange));
}

void add_now_option(CLI::App& app, std::optional<Moment>& now, const std::string& help) {
  app.add_option_function<std::string>(
         "--now", [&](const std::string& text) { now = parse_moment(text); }, help)
      ->type_name("YYYY-MM-DDTHH:MM")
      ->check([](const std::string& text) {
        return parse_moment(text) ? "" : "must be a date and time such as 2022-03-15T09:00";
      });
}

CLI::Option* add_weak_option(CLI::App& app, bool& weak) {
  return app.add_flag("--weak", weak,
                      "Find the words for entities that have a value and no offsets");
}

void add_value_options(CLI::App& app, Recipe& c) {
  const std::string names = fmt::format("{}", fmt::join(value_type_names(), ", "));
  const auto declare = [&c, names](const std::vector<std::string>& all) {
    for (const std::string& own : all) {
      const std::size_t sign = own.rfind('=');
      const auto type = value_type_named(own.substr(sign + 1));
      if (sign == own.npos || !type)
        throw CLI::ValidationError("--slot-type", "must be a slot, = and one of " + names);
      c.value_types[own.substr(0, sign)] = *type;
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "--slot-type", declare,
         "Read a slot as one of " + names + " (default: as the data's values show)")
      ->type_name("SLOT=TYPE")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--date-order", c.date_order,
                 "How to read 3/4 (default: as the data does, or dmy)")
      ->check(CLI::IsMember(date_order_names()));
}

void add_reading_options(CLI::App& app, ReadOptions& reading) {
  app.add_option("--format", reading.format, "The data's format (default: told from its content)")
      ->check(CLI::IsMember(format_names()));
  app.add_option("--tags", reading.tags, "CoNLL-U's column (default: xpos, if every word has one)")
      ->check(CLI::IsMember({"upos", "xpos"}));
  app.add_option("--text-column", reading.text_column,
                 "A table's column of text, by name or number");
  app.add_option("--label-column", reading.label_column, "A table's column of intents, likewise");
  app.add_option(
      "--split", reading.split,
      "The part to take of a file that has several (default: " + reading.usual_split + ")");
  app.add_flag("--multi-label", reading.multi_label,
               "A text may have several intents, as in a+b or a#b");
  app.add_flag("--strict", reading.strict, "An I- tag that continues no span starts none");
  app.add_flag("--spoken", reading.spoken, "Put the texts in lower case, without punctuation");
  add_now_option(app, reading.now, "When the examples were said (default: as the data shows)");
  add_encoding_option(app, reading);
}

/// What every command that trains a network takes. The last two are its defaults, for the help.
void add_training_options(CLI::App& app, auto& settings, const std::string& hidden,
                          const std::string& batch) {
  app.add_option("--hidden", settings.hidden, "Hidden units in a layer (default: " + hidden + ")")
      ->transform(whole_number(kHiddenRange));
  app.add_option("--epochs", settings.epochs, "Run exactly this many (default: as the data needs)")
      ->transform(whole_number(kEpochRange));
  app.add_option("--batch", settings.batch, "Sequences in each step (default: " + batch + ")")
      ->transform(whole_number(kBatchRange));
  app.add_option("--lr", settings.learning_rate, "The learning rate")
      ->check(number(kLearningRateRange));
  app.add_option("--dropout", settings.dropout, "On word vectors and hidden layers")
      ->check(number(kShareRange));
}

void add_log_option(CLI::App& app, std::filesystem::path& log) {
  app.add_option("--log", log, "Write a JSON line for each epoch to this file");
}

void add_checkpoint_options(CLI::App& app, RunOptions& run) {
  app.add_flag("--resume", run.resume, "Go on from MODEL.checkpoint, if a run left one")
      ->excludes(
          app.add_flag_callback("--no-checkpoints", [&] { run.checkpoints = false; }, "Keep none"));
}

/// The ending keeps a model or data from being replaced by mistake.
void add_page_option(CLI::App& app, const std::string& name, std::filesystem::path& page,
                     const std::string& help) {
  app.add_option(name, page, help)->type_name("FILE.html")->check([](const std::string& path) {
    return path.ends_with(".html") || path.ends_with(".htm") ? "" : "must end in .html";
  });
}

void add_recurrent_options(CLI::App& app, auto& settings) {
  app.add_option("--layers", settings.layers, "Hidden layers (default: 1)")
      ->transform(whole_number(kLayerRange));
  app.add_option("--recurrent-dropout", settings.recurrent_dropout, "On the state between steps")
      ->check(number(kShareRange));
}

CLI::Option* add_encoder_option(CLI::App& app, std::string& encoder, const std::string& purpose) {
  return app
      .add_option("--encoder", encoder,
                  "A pretrained encoder " + purpose +
                      ": a folder, or a name on the Hugging Face hub such as all-MiniLM-L12-v2")
      ->type_name("NAME|DIR")
      ->check([](const std::string& name) { return name.empty() ? "cannot be empty" : ""; });
}

/// What the library refuses of a recipe is a wrong call.
void check_recipe(const CLI::App& app, const Recipe& recipe) {
  if (recipe.method != "mlp" && app.get_option_no_throw("--minutes") != nullptr)
    throw CLI::ValidationError("only --method mlp can be tuned");
  const CLI::Option* dev = app.get_option_no_throw("--dev");
  try {
    recipe.check(dev != nullptr && dev->count() > 0 && app.count("--report") == 0);
  } catch (const Error& error) {
    throw CLI::ValidationError(error.what());
  }
}

void add_recipe_options(CLI::App& app, Recipe& c) {
  CLI::Option* encoder = add_encoder_option(app, c.encoder, "to build on");
  app.add_option("--method", c.method, "How to use the encoder")
      ->check(CLI::IsMember(method_names()))
      ->capture_default_str()
      ->needs(encoder);
  app.add_flag("--fine-tune", c.fine_tune,
               "For the method mlp: first adapt the encoder to the intents")
      ->needs(encoder);
  app.add_option("--preset", c.preset, "The model and recipe to start from")
      ->check(CLI::IsMember(preset_names()))
      ->default_str("default");
  app.add_option("--cell", c.cell, "What reads the words (default: lstm)")
      ->check(CLI::IsMember(encoder_names()));
  app.add_option("--optimizer", c.optimizer, "How weights are updated (default: adamw)")
      ->check(CLI::IsMember(optimizer_names()));
  app.add_option("--bptt", c.bptt, "Stop gradients every this many words (default: never)")
      ->transform(whole_number(kBpttRange));
  app.add_option("--fallback", c.fallback,
                 "The share of right answers to give up, to catch off-topic text (default: 0.01)")
      ->check(number(kShareRange));
  app.add_option("--threshold", c.threshold,
                 "The confidence that each of several intents needs (default: 0.4)")
      ->check(number(kShareRange));
  add_value_options(app, c);
  add_recurrent_options(app, c);
  add_training_options(app, c, "128, or 192 for much data with slots", "32");
  add_seed_option(app, c.seed);
  app.parse_complete_callback([&] { check_recipe(app, c); });
}

/// What train and tune share.
void add_lesson_options(CLI::App& app, TrainCommand& c) {
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_option("-o,--output", c.output, "The model to write")->required();
  app.add_option("--dev", c.dev, "Examples that choose the best epoch")->allow_extra_args(false);
  add_page_option(app, "--report", c.report,
                  "Write a page with the learning curves, and the scores on --dev");
  CLI::Option* teacher = app.add_option("--teacher", c.teacher,
                                        "A model whose answers to --unlabelled are learned too");
  teacher->needs(app.add_option("--unlabelled", c.unlabelled, "A file with a text on each line")
                     ->allow_extra_args(false)
                     ->needs(teacher));
  CLI::Option* weak = add_weak_option(app, c.reading.frames);
  app.add_option("--aligned", c.aligned,
                 "Write the examples with the spans that --weak found, to correct")
      ->type_name("FILE")
      ->needs(weak);
  add_log_option(app, c.log);
  add_recipe_options(app, c.recipe);
  add_precision_option(app, c.device);
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, TrainCommand& c) {
  app.description("Train an intent and slot model. The defaults are the default preset's.");
  add_lesson_options(app, c);
  add_checkpoint_options(app, c);
}

void add_options(CLI::App& app, TuneCommand& c) {
  add_lesson_options(app, c);
  app.description(
      "Search for better settings, starting from those given, and print the winning command");
  app.add_option("--minutes", c.minutes, "The time to take")
      ->check(number({"a number above 0", [](double x) { return x > 0; }}))
      ->capture_default_str();
  app.final_callback([&] {
    constexpr auto kLeftOut =
        std::to_array<std::string_view>({"--optimizer", "--lr", "--layers", "--hidden", "--dropout",
                                         "--minutes", "--log", "--report", "--aligned", "DATA"});
    for (const CLI::Option* option : app.get_options()) {
      if (std::ranges::count(kLeftOut, option->get_name()) > 0) continue;
      for (const std::string& value : option->results()) {
        c.unvaried.push_back(option->get_name());
        if (option->get_expected() != 0) c.unvaried.push_back(value);
      }
    }
    for (const auto& path : c.data)
      c.unvaried.push_back((path.string().starts_with('-') ? "." / path : path).string());
  });
}

void add_options(CLI::App& app, CrossvalCommand& c) {
  const std::map<std::string, Protocol> protocols = {{"folds", Protocol::folds},
                                                     {"20-fold", Protocol::twenty_fold},
                                                     {"10-fold", Protocol::ten_fold},
                                                     {"large", Protocol::large}};
  app.description("Train and test on each fold of the data in turn");
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_option_function<std::string>(
         "--protocol",
         [&c, protocols](const std::string& name) { c.protocol = protocols.at(name); },
         "k folds (the default), or one of NLU++'s three over 20 folds")
      ->check(CLI::IsMember(protocols));
  app.add_option("--folds", c.folds, "k, for the protocol folds")
      ->transform(whole_number({2, 1000}))
      ->capture_default_str();
  app.add_option("--runs", c.runs, "Make only the first so many runs")
      ->transform(whole_number({1, 1000}));
  app.add_option("--test", c.test, "Another domain to test on, by the labels that both share")
      ->allow_extra_args(false);
  app.add_flag("--json", c.json, "Print one JSON object, with scores from 0 to 1");
  add_page_option(app, "--report", c.report,
                  "Write a page with the scores, confusions and mistakes");
  CLI::Option* weak = add_weak_option(app, c.reading.frames);
  app.add_flag("--aligner-alone", c.aligner_alone, "Test the aligner's HMM, and train no network")
      ->needs(weak);
  add_recipe_options(app, c.recipe);
  add_precision_option(app, c.device);
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, ConvertCommand& c) {
  app.description("Write examples in another format, and say what that cannot hold");
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_option("-o,--output", c.output, "The file to write")->required();
  app.add_option("--to", c.to, "Its format (default: by its ending)")
      ->check(CLI::IsMember(writable_format_names()));
  add_weak_option(app, c.weak);
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, AddCommand& c) {
  app.description("Give a retriever more examples, whose labels may be new, with no training");
  app.add_option("MODEL", c.model, "A model of --method retriever")->required();
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_option("-o,--output", c.output, "The model to write, which may be the same")->required();
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, StatsCommand& c) {
  app.description("Count examples and labels, and find duplicates and conflicts");
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_flag("--json", c.json, "Print one JSON object");
  add_encoder_option(app, c.encoder, "for semantic_diversity");
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, GrammarCommand& c) {
  app.description("Print each intent's templates and each slot's values, with their probabilities");
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  CLI::Option* json = app.add_flag("--json", c.json, "Print one JSON object, with all of them");
  app.add_option("--top", c.top, "How many to show of each")
      ->transform(whole_number({1, 1'000'000'000}))
      ->capture_default_str()
      ->excludes(json);
  add_weak_option(app, c.reading.frames);
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, EvalCommand& c) {
  app.description("Score a model on labelled examples, or a language model on text");
  app.add_option("MODEL", c.model, "A trained model")->required();
  app.add_option("DATA", c.data, "Files or folders of examples")->required();
  app.add_flag("--json", c.json, "Print one JSON object, with scores from 0 to 1");
  add_page_option(app, "--report", c.report,
                  "Write a page with the scores, confusions, mistakes and curves");
  add_reading_options(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, PredictCommand& c) {
  app.description("Print a JSON line for each text");
  app.add_option("MODEL", c.model, "A trained model")->required();
  app.add_option("TEXT", c.texts, "Texts (default: each line of standard input)");
  app.add_flag("--explain", c.explain, "Have a retriever show the examples behind each answer");
  add_now_option(app, c.now, "What dates and times count from (default: the local clock)");
  app.add_option("--batch", c.batch, "The most lines to answer at once")
      ->transform(whole_number(kBatchRange))
      ->capture_default_str();
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, ServeCommand& c) {
  app.description("Answer POST /model/parse, and follow the model's file as it changes");
  app.add_option("MODEL", c.options.model, "A trained model")->required();
  app.add_option("--host", c.options.host,
                 "The address to listen on; beyond this machine it needs a token")
      ->capture_default_str();
  app.add_option("--port", c.options.port, "0 takes any that is free")
      ->transform(whole_number({0, 65'535}))
      ->capture_default_str();
  app.add_option(
         "--token", c.options.token,
         "What each request must carry. Other users can see an option, but not the variable")
      ->envname("REEL_TOKEN");
  app.add_option("--timeout", c.options.timeout,
                 "Seconds for a client to send a request, or to take its answer")
      ->check(number({"from 0.1 to 3600", [](double x) { return x >= 0.1 && x <= 3600; }}))
      ->capture_default_str();
  add_device_options(app, c.device);
  // CLI11 would pass over a variable that fails an option's own check, and leave the server open.
  app.final_callback([&] {
    const auto is_plain = [](unsigned char own) {
      return std::isalnum(own) != 0 || std::string_view("-._").contains(static_cast<char>(own));
    };
    const bool is_given = app.count("--token") > 0 || std::getenv("REEL_TOKEN") != nullptr;
    if (is_given && (c.options.token.empty() || !std::ranges::all_of(c.options.token, is_plain)))
      throw CLI::ValidationError("the token must be one or more letters, digits and - . _");
  });
}

void add_options(CLI::App& app, QuantizeCommand& c) {
  app.description("Make a smaller and faster copy of a model, with 8-bit weights");
  app.add_option("MODEL", c.model, "A trained model")->required();
  app.add_option("-o,--output", c.output, "Where to write the copy")->required();
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, ExportCommand& c) {
  app.description(
      "Write a model for ONNX Runtime, with a script beside it that calls it; or its recurrent "
      "layers for PyTorch");
  app.add_option("MODEL", c.model, "A trained model")->required();
  app.add_option("-o,--output", c.output, "The file to write; FILE.safetensors for PyTorch")
      ->type_name("FILE.onnx")
      ->required()
      ->check([](const std::string& path) {
        const std::filesystem::path ending = std::filesystem::path(path).extension();
        return ending == ".onnx" || ending == ".safetensors" ? ""
                                                             : "must end in .onnx or .safetensors";
      });
}

void add_options(CLI::App& app, DataGetCommand& c) {
  app.description(
      "Download a public data set, and check it against its checksums. REEL_DATA_MIRROR names "
      "another server.");
  app.add_option("NAME", c.name, "The data set")
      ->required()
      ->check(CLI::IsMember(data_set_names()));
  app.add_option("-o,--output", c.output, "The folder to write (default: data/NAME)");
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

void add_options(CLI::App& app, TrigramDatasetCommand& c) {
  app.description(
      "Estimate a trigram from half of a corpus, and set its sentences beside the other half's");
  app.add_option("CORPUS", c.corpus, "Files or folders of running text")->required();
  app.add_option("-o,--output", c.output, "The folder to write")->required();
  app.add_option("--size", c.options.size,
                 "Training sentences of each class (default: up to 100,000)")
      ->transform(whole_number({10, 100'000'000}));
  app.add_option("--order", c.options.order,
                 "Of the n-gram model that makes the fakes (default: 3)")
      ->transform(whole_number({1, NgramModel::kMostOrder}));
  app.add_option("--format", c.reading.format,
                 "prose, or sentences for one a line (default: told from the text)")
      ->check(CLI::IsMember({"prose", "sentences"}));
  add_seed_option(app, c.options.seed);
  add_encoding_option(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, TrigramTrainCommand& c) {
  app.description("Train a model that tells real sentences from the trigram's");
  app.add_option("DIR", c.folder, "What reel trigram dataset wrote")->required();
  app.add_option("-o,--output", c.output, "The model to write")->required();
  app.add_option("--method", c.method, "lm: language models against the trigram; direct: a BiLSTM")
      ->check(CLI::IsMember({"lm", "direct"}))
      ->capture_default_str();
  add_checkpoint_options(app, c);
  app.add_option("--order", c.settings.order, "Of the n-gram model of real text (default: 5)")
      ->transform(whole_number({1, NgramModel::kMostOrder}));
  add_log_option(app, c.log);
  add_training_options(app, c.settings, "256; 128 for direct", "by the data's size");
  add_seed_option(app, c.settings.seed);
  add_precision_option(app, c.device);
  add_encoding_option(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, TrigramCompareCommand& c) {
  app.description("Score classic features and the networks on one data set");
  app.add_option("DIR", c.folder, "What reel trigram dataset wrote")->required();
  app.add_option("--tagger", c.tagger, "A model of parts of speech, which some features need");
  app.add_option("--model", c.models,
                 "A network trained on DIR, in place of training one; may be repeated")
      ->allow_extra_args(false);
  app.add_flag("--no-networks", c.no_training, "Train no network");
  app.add_option("--plot", c.plot, "Write an SVG of probability against margin, for every row")
      ->check(
          [](const std::string& name) { return name.ends_with(".svg") ? "" : "must end in .svg"; });
  app.add_flag("--json", c.json, "Print one JSON object, with scores from 0 to 1");
  add_seed_option(app, c.seed);
  add_encoding_option(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, TrigramRescoreCommand& c) {
  app.description("Print the id and the best hypothesis of each of a recogniser's n-best lists");
  app.add_option("MODEL", c.model, "What reel trigram train wrote")->required();
  app.add_option("NBEST", c.nbest, "Lines of id, rank, score and text")->required();
  app.add_option("--tune", c.tune, "Other lists and their references, to fit the weights on")
      ->expected(2)
      ->allow_extra_args(false)
      ->type_name("NBEST REF");
  app.add_option("--ref", c.references, "Lines of id and text, to report word error rates by");
  add_encoding_option(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, LmTrainCommand& c) {
  std::vector<std::string> cells = encoder_names();
  std::erase(cells, "mlp");
  app.description("Train a language model on running text, by truncated BPTT");
  app.add_option("TEXT", c.text, "Files or folders of text")->required();
  app.add_option("-o,--output", c.output, "The model to write")->required();
  app.add_option("--dev", c.dev, "Text that chooses the best epoch")->allow_extra_args(false);
  app.add_option("--unit", c.unit, "What it reads and writes")
      ->check(CLI::IsMember({"char", "word"}))
      ->capture_default_str();
  app.add_option("--cell", c.cell, "The recurrent cell")
      ->check(CLI::IsMember(cells))
      ->capture_default_str();
  app.add_option("--bptt", c.settings.bptt,
                 "Tokens that gradients cross (default: 64 characters or 32 words)")
      ->transform(whole_number({1, 10'000}));
  add_recurrent_options(app, c.settings);
  add_checkpoint_options(app, c);
  add_log_option(app, c.log);
  add_training_options(app, c.settings, "by the text's length", "up to 32");
  add_seed_option(app, c.settings.seed);
  add_precision_option(app, c.device);
  add_encoding_option(app, c.reading);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, LmSampleCommand& c) {
  app.description("Write text with a language model");
  app.add_option("MODEL", c.model, "What reel lm train wrote")->required();
  app.add_option("--prompt", c.options.prompt, "The text to go on from");
  app.add_option("--temperature", c.options.temperature,
                 "Lower is safer and higher is wilder; 0 always takes the likeliest")
      ->check(number(kTemperatureRange))
      ->capture_default_str();
  app.add_option("--length", c.options.length,
                 "Tokens to write (default: 500 characters or 120 words)")
      ->transform(whole_number(kSampleLengthRange));
  add_seed_option(app, c.options.seed);
  add_device_options(app, c.device);
}

void add_options(CLI::App& app, LearnCommand& c) {
  std::string description = "Run a lesson. docs/learn is the book that goes with them.\n";
  std::vector<std::string> names;
  for (const Lesson& lesson : lessons()) {
    description += fmt::format("\n  {:<11}{}", lesson.name, lesson.summary);
    names.emplace_back(lesson.name);
  }
  app.description(description);
  app.add_option("LESSON", c.lesson, "One of those")->required()->check(CLI::IsMember(names));
  add_page_option(app, "-o,--output", c.output, "Also write a page with the plots");
  app.add_flag("--json", c.json, "Print one JSON object, with the tables and the plots' numbers");
  app.add_option("--model", c.model, "For gates: a model of your own");
  app.add_option("--text", c.text, "For gates: the text to read");
  add_seed_option(app, c.seed);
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

struct Listing {
  std::string_view name;
  int (*run)(std::string_view name, std::span<char*> arguments);
};

constexpr auto kCommands =
    std::to_array<Listing>({{"train", parse_and_run<TrainCommand>},
                            {"tune", parse_and_run<TuneCommand>},
                            {"crossval", parse_and_run<CrossvalCommand>},
                            {"convert", parse_and_run<ConvertCommand>},
                            {"add", parse_and_run<AddCommand>},
                            {"stats", parse_and_run<StatsCommand>},
                            {"grammar", parse_and_run<GrammarCommand>},
                            {"eval", parse_and_run<EvalCommand>},
                            {"predict", parse_and_run<PredictCommand>},
                            {"serve", parse_and_run<ServeCommand>},
                            {"quantize", parse_and_run<QuantizeCommand>},
                            {"export", parse_and_run<ExportCommand>},
                            {"data get", parse_and_run<DataGetCommand>},
                            {"trigram dataset", parse_and_run<TrigramDatasetCommand>},
                            {"trigram train", parse_and_run<TrigramTrainCommand>},
                            {"trigram compare", parse_and_run<TrigramCompareCommand>},
                            {"trigram rescore", parse_and_run<TrigramRescoreCommand>},
                            {"lm train", parse_and_run<LmTrainCommand>},
                            {"learn", parse_and_run<LearnCommand>},
                            {"lm sample", parse_and_run<LmSampleCommand>},
                            {"check", parse_and_run<CheckCommand>}});

int dispatch(std::span<char*> arguments) {
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  const std::size_t words = first == "trigram" || first == "lm" || first == "data" ? 2 : 1;
  if (arguments.size() < words) {
    std::fputs(kUsage, stderr);
    return kWrongCall;
  }
  const std::string name = fmt::format("{}", fmt::join(arguments.first(words), " "));
  for (const Listing& command : kCommands) {
    if (command.name == name) return command.run(name, arguments.subspan(words));
  }
  const std::string_view last = arguments[words - 1];
  if (last == "--help" || last == "-h" || last == "help" || last == "--version") {
    print(last == "--version" ? "reel " REEL_VERSION "\n" : kUsage);
    return 0;
  }
  say(fmt::format("reel: unknown command {}; reel --help lists the commands", name));
  return kWrongCall;
}

}  // namespace
}  // namespace reel::cli

int main(int argc, char** argv) {
  reel::cli::prepare_streams();
  try {
    return reel::cli::dispatch(std::span(argv, argc).subspan(1));
  } catch (const std::bad_alloc&) {
    std::fputs("reel: out of memory; try a smaller --batch or --hidden\n", stderr);
  } catch (const std::exception& error) {
    reel::cli::say(std::string("reel: ") + error.what());
  }
  reel::cli::end_if_interrupted();
  return reel::cli::kFailure;
}
