"""Tiny pretrained models, made here so that no test needs a hub."""

import string

import pytest

from tests.support import TOPICS


@pytest.fixture(scope="session")
def transformers():
    pytest.importorskip("torch")
    return pytest.importorskip("transformers")


@pytest.fixture(scope="session")
def tiny(transformers, tmp_path_factory):
    """The folders of a BERT and a GPT-2 with random weights. Their pieces are letters, digits and the topics' names."""
    import tokenizers
    import torch

    letters = [*string.ascii_letters, *string.digits, *".,-'"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *TOPICS, *letters, *(f"##{letter}" for letter in letters)]
    core = tokenizers.Tokenizer(
        tokenizers.models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    core.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    core.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    marks = {"pad_token": "[PAD]", "unk_token": "[UNK]", "eos_token": "[SEP]"}
    sizes = {"vocab_size": len(pieces), "hidden_size": 32, "num_attention_heads": 1, "max_position_embeddings": 50}
    torch.manual_seed(0)
    models = {
        "bert": transformers.BertForMaskedLM(
            transformers.BertConfig(num_hidden_layers=4, intermediate_size=32, initializer_range=0.1, **sizes)
        ),
        "gpt": transformers.GPT2LMHeadModel(
            transformers.GPT2Config(num_hidden_layers=1, bos_token_id=3, eos_token_id=3, **sizes)
        ),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in models}
    for name, model in models.items():
        model.save_pretrained(folders[name])
        transformers.PreTrainedTokenizerFast(tokenizer_object=core, **marks).save_pretrained(folders[name])
    return folders
