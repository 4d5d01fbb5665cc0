// Each row is a forward pass and, unless its name says otherwise, its backward pass.

#include <cmath>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Form {
  std::string name;
  int directions = 1;
  bool states = false;  // initial and final, with their gradients
  bool mask = false;
  Index window = 0;
  bool input_grad = true;
  bool backward = true;
};

struct Layer {
  Cell cell;
  Form form;
  Batch batch;
  Index input, hidden;

  Index width() const { return shape_of(cell).blocks * hidden; }
  Index state_size() const { return form.directions * batch.size() * hidden; }
};

void add_weights(Workspace& work, const Layer& layer, RecurrentArgs& args, RecurrentGrads& grads) {
  const auto add = [&](const std::string& name, Index rows, Index width, const Real*& weights,
                       Real*& grad) {
    weights = work.random(rows * width, 1 / std::sqrt(rows));
    grad = work.watch(name, work.random(rows * width));
    work.gradients.push_back({weights, grad});
  };
  for (int d = 0; d < args.directions; ++d) {
    add(fmt::format("du{}", d), layer.input, args.width(), args.weights[d].u, grads.weights[d].u);
    add(fmt::format("dw{}", d), layer.hidden, args.width(), args.weights[d].w, grads.weights[d].w);
    add(fmt::format("db{}", d), 1, args.z_width(), args.weights[d].b, grads.weights[d].b);
  }
}

void add_states(Workspace& work, const Layer& layer, RecurrentArgs& args, RecurrentGrads& grads) {
  const Index size = layer.state_size();
  const auto add = [&](const std::string& name, const Real*& initial, Real*& final,
                       const Real*& final_grad, Real*& initial_grad) {
    initial = work.random(size);
    final = work.output("final " + name, size);
    final_grad = work.random(size);
    initial_grad = work.output("initial d" + name, size);
    work.objective.push_back({final, final_grad});
    work.gradients.push_back({initial, initial_grad});
  };
  add("h", args.initial.h, args.final.h, grads.final.h, grads.initial.h);
  if (has_memory(args.cell)) add("c", args.initial.c, args.final.c, grads.final.c, grads.initial.c);
}

Step set_up(Workspace& work, const Layer& layer) {
  const auto& [cell, form, batch, input, hidden] = layer;
  RecurrentArgs args{.cell = cell,
                     .packing = batch.pack(work),
                     .input = input,
                     .hidden = hidden,
                     .directions = form.directions,
                     .x = work.reals(batch.uniform(work, input)),
                     .y = work.output("y", batch.rows() * form.directions * hidden)};
  RecurrentGrads grads{.window = form.window,
                       .y = work.reals(batch.uniform(work, form.directions * hidden))};
  work.objective = {{args.y, grads.y}};
  if (form.input_grad) {
    grads.x = work.output("dx", batch.rows() * input);
    work.gradients.push_back({args.x, grads.x});
  }
  add_weights(work, layer, args, grads);
  if (form.states) add_states(work, layer, args, grads);
  if (form.mask) {
    Values mask = work.uniform(layer.state_size());
    for (double& keep : mask) keep = keep < -0.6 ? 0 : 1.25;
    args.mask = work.reals(mask);
  }
  args.saved = work.blank(work.backend().recurrent_saved_size(args));
  return [=, backward = form.backward](Backend& backend) {
    backend.recurrent_forward(args);
    if (backward) backend.recurrent_backward(args, grads);
  };
}

Case recurrent_case(const Layer& layer) {
  const auto& [cell, form, batch, input, hidden] = layer;
  const Index rows = batch.used_rows();
  const Index weights = form.directions * (input + hidden) * layer.width();
  const Index passes = form.backward ? 3 : 1;  // the backward pass has two products for each
  return {.name = fmt::format("recurrent/{}+{}/{}-{}x{}", shape_of(cell).name, form.name,
                              batch.name, input, hidden),
          // The sums for z, for dh, and for the weights' gradients, and the cell in between.
          .roundings = input + hidden + layer.width() + rows + 16,
          .flops = 2 * passes * rows * weights,
          .moved = passes * weights +
                   (form.backward ? 2 : 1) * rows * (input + form.directions * hidden),
          // A truncated gradient is not the objective's.
          .differentiable = form.backward && (form.window == 0 || form.window >= batch.steps()),
          .setup = [=](Workspace& work) { return set_up(work, layer); }};
}

}  // namespace

void add_recurrent_cases(Table& rows) {
  const Cell tanh = Cell::rnn_tanh;
  const Cell lstm = Cell::lstm;
  const Form one_way{"one-way"};
  const Form both{"both", 2};
  const Form everything{"both+states+mask", 2, true, true};
  const std::vector<Form> forms = {
      one_way,
      both,
      everything,
      {.name = "states+no-dx", .states = true, .input_grad = false},
      {.name = "mask", .mask = true},
      {.name = "both+states+window-2", .directions = 2, .states = true, .window = 2},
      {.name = "mask+window-1", .mask = true, .window = 1},
      {.name = "states+window-100", .states = true, .window = 100}};
  const auto add = [&](const Layer& layer) { rows.push_back(recurrent_case(layer)); };
  const Batch ragged{"ragged", {7, 3, 1}};

  for (const Cell cell : kCells) {
    for (const Form& form : forms) {
      for (const Batch& batch : awkward_batches()) add({cell, form, batch, 5, 19});
    }
    add({cell, everything, ragged, 1, 1});
    add({cell, everything, ragged, 3, 64});  // few rows and whole vectors: W is never packed
    add({cell, one_way, crowded_batch(), 7, 48});
    add({cell, everything, crowded_batch(), 35, 33});
    add({cell, forms[5], crowded_batch(), 3, 41});
  }
  add({lstm, everything, ragged, 3,
       150});  // on a card, units that do not fill the last block of a cluster
  add({Cell::gru, everything, {"2+1", {2, 1}}, 3, 448});  // and a W too large for one, cut in parts
  add({lstm, one_way, {"2+1", {2, 1}}, 3, 512});
  add({tanh, both, {"4+3", {4, 3}}, 3, 520});      // the threads share one packed W
  add({tanh, one_way, even_batch(3, 7), 3, 270});  // W in several blocks, which odd steps reverse
  add({tanh, forms[3], {"2+1", {2, 1}}, 3, 1025});

  // One way, with sequences of one length: all that the ladder and oneDNN can compute.
  const Form dense{"dense"};
  const Form forward{.name = "dense-forward", .input_grad = false, .backward = false};
  for (const Form& form : {dense, forward}) {
    add({lstm, form, even_batch(1, 1), 1, 1});
    add({lstm, form, even_batch(5, 7), 11, 37});
  }

  const std::vector<Layer> to_time = {{lstm, both, tagger_batch(), 128, 128},
                                      {lstm, dense, even_batch(9, 1), 128, 128},
                                      {lstm, dense, even_batch(20, 8), 32, 64},
                                      {lstm, dense, even_batch(23, 13), 50, 101},
                                      {lstm, dense, even_batch(80, 32), 128, 128},
                                      {lstm, dense, even_batch(500, 2), 64, 64},
                                      {lstm, dense, even_batch(8, 64), 64, 256},
                                      {lstm, dense, even_batch(6, 32), 512, 512},
                                      {lstm, forward, even_batch(20, 1), 128, 128},
                                      {lstm, forward, even_batch(20, 32), 128, 128},
                                      {tanh, dense, even_batch(50, 32), 128, 128},
                                      {Cell::gru, dense, even_batch(50, 32), 128, 128},
                                      {Cell::gru, both, tagger_batch(), 50, 101}};
  for (const Layer& layer : to_time) rows.push_back(timed(recurrent_case(layer)));
}

}  // namespace reel::kernels::cases
