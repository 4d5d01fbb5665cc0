"""Records what PyTorch computes on small cases, for pytorch_test.cpp to replay.

Run it with a Python that has torch. It rewrites pytorch.json, beside it. Inputs have reel's names
and shapes, and element i of each output is given the gradient cos(i).
"""

import json
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

LENGTHS = [2, 4, 1]
STEPS, BATCH = max(LENGTHS), len(LENGTHS)


class Inputs(dict):
    """A case's inputs, each drawn when it is first named."""

    def __call__(self, name, *shape):
        self[name] = (torch.randint(-999, 1000, shape) / 1000).requires_grad_()
        return self[name]


def flat(*tensors):
    return torch.cat([tensor.flatten() for tensor in tensors])


def sequences(padded):
    return [padded[:length, i] for i, length in enumerate(LENGTHS)]


def linear(new):
    return functional.linear(new("x", 2, 2, 3), new("weight", 3, 2).T, new("bias", 2))


def mlp(new):
    hidden = functional.linear(new("x", 3, 2), new("0.weight", 2, 4).T, new("0.bias", 4))
    return functional.linear(hidden.relu(), new("1.weight", 4, 2).T, new("1.bias", 2))


def embedding(new):
    table = new("table", 4, 2)
    ids, starts = torch.tensor([3, 0, 3, 1]), torch.tensor([0, 3, 3])
    bags = [functional.embedding_bag(ids, table, starts, mode=mode) for mode in ("sum", "mean")]
    return flat(functional.embedding(ids, table), *bags)


def recurrent(new, module):
    directions = ["forward", "backward"][: 1 + module.bidirectional]
    weights = {}
    for layer in range(module.num_layers):
        for direction in directions:
            theirs = f"l{layer}" + ("_reverse" if direction == "backward" else "")
            ours = f"{layer}.{direction}"
            width, inputs = getattr(module, f"weight_ih_{theirs}").shape
            u = new(f"{ours}.u", inputs, width).T
            weights[f"weight_hh_{theirs}"] = new(f"{ours}.w", module.hidden_size, width).T
            if isinstance(module, nn.GRU):  # U's blocks are n, r, z, and b's are n, r, z, n
                size = module.hidden_size
                u = u.roll(-size, 0)
                of_x, gates, of_h = new(f"{ours}.b", 4 * size).split([size, 2 * size, size])
                biases = torch.cat([gates * 0.25, of_x]), torch.cat([gates * 0.75, of_h])
            else:
                bias = new(f"{ours}.b", width)
                biases = bias * 0.25, bias * 0.75
            weights[f"weight_ih_{theirs}"] = u
            weights[f"bias_ih_{theirs}"], weights[f"bias_hh_{theirs}"] = biases
    x = pack_padded_sequence(new("x", STEPS, BATCH, 3), LENGTHS, enforce_sorted=False)
    shape = (module.num_layers * len(directions), BATCH, module.hidden_size)
    has_c = isinstance(module, nn.LSTM)
    initial = (new("h", *shape), new("c", *shape)) if has_c else new("h", *shape)
    y, final = torch.func.functional_call(module, weights, (x, initial))
    return flat(pad_packed_sequence(y)[0], *(final if has_c else [final]))


def rnn_tanh(new):
    return recurrent(new, nn.RNN(3, 2))


def rnn_relu(new):
    return recurrent(new, nn.RNN(3, 2, nonlinearity="relu", bidirectional=True))


def lstm(new):
    return recurrent(new, nn.LSTM(3, 2, num_layers=2, bidirectional=True))


def gru(new):
    return recurrent(new, nn.GRU(3, 2, num_layers=2, bidirectional=True))


def pooling(new):
    x = sequences(new("x", STEPS, BATCH, 2))
    return flat(*(pool(rows, 0) for pool in (torch.amax, torch.mean, torch.sum) for rows in x))


def cross_entropy(new):
    scores, labels = new("scores", 4, 3) * 3, torch.tensor([2, -1, 0, 1])
    return flat(
        functional.cross_entropy(scores, labels, ignore_index=-1, label_smoothing=0.1),
        functional.cross_entropy(scores, labels, ignore_index=-1, reduction="none"),
    )


def binary_cross_entropy(new):
    targets = torch.tensor([0, 1, 0.25, 1])
    return functional.binary_cross_entropy_with_logits(new("scores", 4) * 3, targets)


def crf(new):
    moves, first, last = new("transitions", 5, 3).split([3, 1, 1])
    labels = [[1, 2], [0, 2, 2, 1], [1]]
    loss = 0
    for emissions, path in zip(sequences(new("x", STEPS, BATCH, 3)), labels, strict=True):
        alpha = first[0] + emissions[0]
        for scores in emissions[1:]:
            alpha = torch.logsumexp(alpha[:, None] + moves, 0) + scores
        gold = emissions[range(len(path)), path].sum() + moves[path[:-1], path[1:]].sum()
        loss += torch.logsumexp(alpha + last[0], 0) - gold - first[0, path[0]] - last[0, path[-1]]
    return loss


def expression(new):
    a, b = new("a", 2, 3), new("b", 3)
    c = (a * b).softmax(-1) @ torch.cat([a, b[None]]).T
    d = torch.maximum(c, b).sigmoid() / (c.abs() + 1).sqrt() - torch.minimum(a, b).exp()
    e = torch.stack([d.log_softmax(-1), functional.softplus(d).log()], 1)
    return e[:, :, 1:].amax(0) + e.tanh().mean(-1).sum(0) - a[1].relu().mean()


def optimised(new, make_optimizer, clip_norm=None):
    """The parameters after five steps."""
    a, b = (tensor.detach().clone().requires_grad_() for tensor in (new("a", 2, 3), new("b", 3)))
    optimizer = make_optimizer([a, b])
    for _ in range(5):
        optimizer.zero_grad()
        (a * b + a).exp().sum().backward()
        if clip_norm is not None:
            nn.utils.clip_grad_norm_([a, b], clip_norm)
        optimizer.step()
    return flat(a, b).detach()


def sgd(new):
    return optimised(new, lambda both: torch.optim.SGD(both, lr=0.05, momentum=0.9))


def rmsprop(new):
    return optimised(new, lambda both: torch.optim.RMSprop(both, lr=0.01))


def adamw(new):
    return optimised(new, lambda both: torch.optim.AdamW(both, lr=0.1, weight_decay=0.1), 1)


def values(tensor):
    return [float(f"{value:.13g}") for value in tensor.flatten().tolist()]


def state_dict(module):
    """For state_dict_test.cpp: a module's weights as it names them, and what it makes of an x."""
    torch.manual_seed(1)
    new = Inputs()
    module.load_state_dict(
        {name: new(name, *own.shape) for name, own in module.state_dict().items()}
    )
    weights = {name: {"shape": own.shape, "values": values(own)} for name, own in new.items()}
    x = new("x", STEPS, module.input_size)
    return {"weights": weights, "x": values(x), "output": values(module(x)[0])}


def record(case):
    torch.manual_seed(1)
    inputs = Inputs()
    output = case(inputs).flatten()
    outcome = {"output": values(output)}
    if output.requires_grad:
        output.backward(torch.arange(len(output), dtype=output.dtype).cos())
        outcome |= {name: values(tensor.grad) for name, tensor in inputs.items()}
    return {"inputs": {name: values(tensor) for name, tensor in inputs.items()}, "outcome": outcome}


def main():
    torch.set_default_dtype(torch.float64)
    cases = [linear, mlp, embedding, rnn_tanh, rnn_relu, lstm, gru, pooling, crf, expression]
    cases += [cross_entropy, binary_cross_entropy, sgd, rmsprop, adamw]
    lines = [f'"torch": "{torch.__version__}"']
    lines += [f'"{case.__name__}": {json.dumps(record(case))}' for case in cases]
    modules = {
        "rnn": nn.RNN(3, 2, num_layers=2),
        "lstm": nn.LSTM(3, 2, bidirectional=True),
        "gru": nn.GRU(3, 2, num_layers=2, bidirectional=True),
        "gru_without_bias": nn.GRU(3, 2, bias=False),
    }
    lines += [f'"{name}_state": {json.dumps(state_dict(own))}' for name, own in modules.items()]
    Path(__file__).with_name("pytorch.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
