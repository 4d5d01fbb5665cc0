"""Records what Hugging Face's libraries compute, for the tests in encoder/ to replay.

Run it with a Python that has sentence-transformers. It rewrites encoders.json, beside it. The tiny
encoders' weights come from a formula that tiny_encoder.h has too.
"""

import json
import string
from pathlib import Path

import torch
import transformers
from sentence_transformers import SentenceTransformer
from tokenizers import BertWordPieceTokenizer

TEXTS = [
    "Play the music",
    "",
    "Café CAFE\u0301 naïve İstanbul STRAßE ΣΟΦΟΣ",
    "x\u200by\ufeff a\u00adb\x00c\ufffd d\u00a0e\u3000f\tg\x0bh\u2028i",
    "北京to東京、한국어 ガ",
    "don't\u2014stop… $5+3=8 a_b ¿si? «no»",
    "🚕 👩\u200d👧 ok🚕 ﬁ \uff21 ½",
    "a[SEP]b [sep] [MASK] ##a",
    "a" * 100 + " " + "a" * 101,
    "wake me at 7 am " * 40,
]
WORDS = "play the music wake me at yes no is intent about what cafe ##ing é 北 京 ß \u03b9"
SINGLES = string.ascii_letters + string.digits
PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *WORDS.split(),
    *SINGLES,
    *string.punctuation,
    *(f"##{single}" for single in SINGLES),
]
LONGEST = 48
SIZES = {"vocab_size": len(PIECES), "max_position_embeddings": 128}
CONFIGS = {
    "bert": transformers.BertConfig(
        hidden_size=32,
        num_attention_heads=2,
        intermediate_size=24,
        num_hidden_layers=2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        **SIZES,
    ),
    "distilbert": transformers.DistilBertConfig(
        dim=12,
        n_heads=3,
        hidden_dim=20,
        n_layers=2,
        dropout=0,
        attention_dropout=0,
        qa_dropout=0,
        **SIZES,
    ),
}
# A question, a text, and the answer's first and last token, counted back from the end.
QUERIES = [
    ("is the intent about music?", "play the music", 8, 8),
    ("what?", "wake me at 7 am", 4, 2),
]


def rounded(tensor):
    return [round(value, 6) for value in tensor.flatten().tolist()]


def set_weights(model):
    for k, (name, tensor) in enumerate(sorted(model.named_parameters())):
        i = torch.arange(tensor.numel())
        values = ((i * i * 7919 + i * 104729 + k * 613) % 2003 / 2003 - 0.5) / 2
        tensor.data = values.view_as(tensor) + name.lower().endswith("norm.weight")


def qa_losses(model, encode, rate):
    pairs = [encode(question, f"yes. no. {text}") for question, text, *_ in QUERIES]
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, pairs)), batch_first=True)
    answers = torch.tensor(
        [[len(own) - back for back in query[2:]] for own, query in zip(pairs, QUERIES, strict=True)]
    )
    optimizer = torch.optim.Adam(model.parameters(), rate)
    losses = []
    for _ in range(20):
        out = model(ids, attention_mask=ids > 0)
        scores = torch.stack([out.start_logits, out.end_logits]).masked_fill(ids == 0, -1e30)
        loss = torch.nn.functional.cross_entropy(scores.flatten(0, 1), answers.T.flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
    return rounded(torch.stack(losses))


def tiny(family):
    """The DistilBERT is cased, and has a head for QA."""
    has_head = family == "distilbert"
    tokenizer = BertWordPieceTokenizer(
        {piece: i for i, piece in enumerate(PIECES)}, lowercase=not has_head
    )
    kind = transformers.AutoModelForQuestionAnswering if has_head else transformers.AutoModel
    model = kind.from_config(CONFIGS[family])
    set_weights(model)
    ids = [tokenizer.encode(text).ids for text in TEXTS]
    opened = (torch.tensor([[*own[:-1][: LONGEST - 1], own[-1]]]) for own in ids)
    means = torch.cat([model.base_model(own).last_hidden_state.mean(1) for own in opened])
    return {
        "files": {
            "config.json": CONFIGS[family].to_dict(),
            "tokenizer.json": json.loads(tokenizer.to_str()),
            "sentence_bert_config.json": {"max_seq_length": LONGEST},
        },
        "shapes": {name: list(tensor.shape) for name, tensor in model.named_parameters()},
        "ids": ids,
        "vectors": rounded(torch.nn.functional.normalize(means)),
        "losses": qa_losses(model, lambda *pair: tokenizer.encode(*pair).ids, 0.002)
        if has_head
        else [],
    }


def real(name):
    """Every 16th number of each vector."""
    model = SentenceTransformer(f"sentence-transformers/{name}")
    vectors = model.encode(TEXTS, convert_to_tensor=True)
    return {"ids": model.tokenizer(TEXTS)["input_ids"], "vectors": rounded(vectors[:, ::16])}


def real_qa(name):
    """It is loaded without dropout."""
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(f"distilbert/{name}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(f"distilbert/{name}")
    return {"losses": qa_losses(model, lambda *pair: tokenizer(*pair)["input_ids"], 3e-6)}


if __name__ == "__main__":
    record = {"texts": TEXTS, "queries": QUERIES}
    record |= {family: tiny(family) for family in CONFIGS}
    record |= {name: real(name) for name in ("all-MiniLM-L6-v2", "all-MiniLM-L12-v2")}
    record["squad"] = real_qa("distilbert-base-cased-distilled-squad")
    lines = ",\n".join(
        f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}"
        for key, value in record.items()
    )
    Path(__file__).with_name("encoders.json").write_text(f"{{\n{lines}\n}}\n")
