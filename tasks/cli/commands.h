#pragma once

// Each command as a function of its parsed options. They return the exit status, or throw.

#include <reel/tasks/choose_device.h>
#include <reel/tasks/data/read.h>
#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/nlu/cross_validation.h>
#include <reel/tasks/recipe.h>
#include <reel/tasks/trigram/model.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/http_server.h"

namespace reel::cli {

constexpr int kFailure = 1, kWrongCall = 2;

using Paths = std::vector<std::filesystem::path>;

/// What every command that trains takes, about the run itself.
struct RunOptions {
  std::filesystem::path output, log;
  bool resume = false, checkpoints = true;
};

struct TrainCommand : RunOptions {
  Paths data, dev;
  std::filesystem::path report;
  ReadOptions reading;
  DeviceChoice device;
  Recipe recipe;
  std::filesystem::path teacher;
  Paths unlabelled;
  std::filesystem::path aligned;  // for the spans that --weak finds
};

struct TuneCommand : TrainCommand {
  double minutes = 5;
  std::vector<std::string> unvaried;  // its arguments that `reel train` would need too
};

struct CrossvalCommand {
  Paths data, test;
  std::filesystem::path report;
  ReadOptions reading;
  DeviceChoice device;
  Recipe recipe;
  Protocol protocol = Protocol::folds;
  int folds = 5, runs = std::numeric_limits<int>::max();
  bool json = false, aligner_alone = false;
};

struct EvalCommand {
  std::filesystem::path model, report;
  Paths data;
  ReadOptions reading{.usual_split = "test", .frames = true};
  DeviceChoice device{.name = "cpu"};
  bool json = false;
};

struct ConvertCommand {
  Paths data;
  std::filesystem::path output;
  std::string to;
  bool weak = false;
  ReadOptions reading{.frames = true};
  DeviceChoice device{.name = "cpu"};
};

struct AddCommand {
  std::filesystem::path model, output;
  Paths data;
  ReadOptions reading;
  DeviceChoice device{.name = "cpu"};
};

struct StatsCommand {
  Paths data;
  std::string encoder;
  ReadOptions reading{.frames = true};
  DeviceChoice device{.name = "cpu"};
  bool json = false;
};

struct GrammarCommand {
  Paths data;
  ReadOptions reading;
  DeviceChoice device{.name = "cpu"};
  std::size_t top = 10;
  bool json = false;
};

struct PredictCommand {
  std::filesystem::path model;
  std::vector<std::string> texts;
  DeviceChoice device{.name = "cpu"};
  int batch = 4096;
  bool explain = false;
  std::optional<Moment> now;
};

struct ServeCommand {
  server::ServeOptions options;
  DeviceChoice device{.name = "cpu"};
};

struct QuantizeCommand {
  std::filesystem::path model, output;
  DeviceChoice device{.name = "cpu"};
};

struct ExportCommand {
  std::filesystem::path model, output;
};

struct DataGetCommand {
  std::string name;
  std::filesystem::path output;  // may be empty
};

std::vector<std::string> data_set_names();

struct CheckCommand {
  DeviceChoice device{.needs_sound_card = false};
  std::string scope = "all";
  std::string kernel;
  bool json = false;
};

struct TrigramDatasetCommand {
  Paths corpus;
  std::filesystem::path output;
  ReadOptions reading;
  DatasetOptions options;
  DeviceChoice device{.name = "cpu"};
};

struct TrigramTrainCommand : RunOptions {
  std::filesystem::path folder;
  ReadOptions reading;
  DeviceChoice device;
  std::string method = "lm";
  TrigramSettings settings;
};

struct TrigramCompareCommand {
  std::filesystem::path folder, tagger, plot;
  Paths models;
  ReadOptions reading;
  DeviceChoice device;
  std::uint64_t seed = 1;
  bool no_training = false, json = false;
};

struct TrigramRescoreCommand {
  std::filesystem::path model, nbest, references;
  Paths tune;  // n-best lists and their references, or nothing
  ReadOptions reading;
  DeviceChoice device{.name = "cpu"};
};

struct LmTrainCommand : RunOptions {
  Paths text, dev;
  ReadOptions reading;
  DeviceChoice device;
  std::string unit = "char", cell = "lstm";
  TextModelSettings settings;
};

struct LmSampleCommand {
  std::filesystem::path model;
  SampleOptions options;
  DeviceChoice device{.name = "cpu"};
};

struct LearnCommand {
  std::string lesson;
  std::filesystem::path output, model;
  std::optional<std::string> text;
  std::uint64_t seed = 1;
  DeviceChoice device{.name = "cpu"};
  bool json = false;
};

int run(const TrainCommand& command);
int run(const TuneCommand& command);
int run(const CrossvalCommand& command);
int run(const ConvertCommand& command);
int run(const AddCommand& command);
int run(const StatsCommand& command);
int run(const GrammarCommand& command);
int run(const EvalCommand& command);
int run(const PredictCommand& command);
int run(const ServeCommand& command);
int run(const QuantizeCommand& command);
int run(const ExportCommand& command);
int run(const DataGetCommand& command);
int run(const CheckCommand& command);
int run(const TrigramDatasetCommand& command);
int run(const TrigramTrainCommand& command);
int run(const TrigramCompareCommand& command);
int run(const TrigramRescoreCommand& command);
int run(const LmTrainCommand& command);
int run(const LmSampleCommand& command);
int run(const LearnCommand& command);

}  // namespace reel::cli
