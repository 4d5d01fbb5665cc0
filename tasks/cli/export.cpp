#include "onnx/export.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/shell_word.h"

namespace reel::cli {

#ifdef REEL_EXPORT
int run(const ExportCommand& command) {
  const std::string output = command.output.string();
  if (command.output.extension() == ".safetensors") {
    const std::string module = onnx::export_pytorch(command.model, command.output);
    say(fmt::format("wrote {}, for {}", output, module));
    return 0;
  }
  const onnx::Exported exported = onnx::export_onnx(command.model, command.output);
  const std::string script = exported.script.string();
  if (exported.wrote_script) {
    say(fmt::format("wrote {} and {}. To try them:", output, script));
    say(exported.has_regexes ? "  pip install onnxruntime google-re2"
                             : "  pip install onnxruntime");
    say(fmt::format("  python {} {} \"some text\"", shell_path(script), shell_path(output)));
  } else {
    say(fmt::format("wrote {}, and left {} alone, as it is not as reel wrote it", output, script));
  }
  if (exported.has_typed_slots)
    say("note: the export finds spans, but does not read their canonical values");
  if (exported.is_int8)
    say("note: the export multiplies the 8-bit weights in floating point, so its confidences "
        "differ a little from reel predict's");
  return 0;
}
#else
int run(const ExportCommand& /*command*/) {
  throw Error("this reel was built with REEL_EXPORT off");
}
#endif

}  // namespace reel::cli
