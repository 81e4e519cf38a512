"""Save a small CLIP and a small SigLIP with random weights, for export_model.py and the tests.

Usage: tiny_models.py FOLDER
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers
from tokenizers import pre_tokenizers

WORDS = "photo of dog on beach the long caf\u00c3\u00a9 's ph ho to be ea"
SHAPE = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}


def clip(folder: Path) -> None:
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pieces = letters + [letter + "</w>" for letter in letters]
    merges: Any = []
    for word in WORDS.split():
        parts = [*word[:-1], word[-1] + "</w>"]
        for i in range(1, len(parts)):
            if "".join(parts[: i + 1]) not in pieces:
                merges.append(("".join(parts[:i]), parts[i]))
                pieces.append("".join(parts[: i + 1]))
    vocab = {piece: i for i, piece in enumerate([*pieces, "<|startoftext|>", "<|endoftext|>"])}
    transformers.CLIPTokenizer(vocab=vocab, merges=merges, model_max_length=77).save_pretrained(folder)
    text = SHAPE | {"vocab_size": len(vocab), "bos_token_id": len(vocab) - 2, "eos_token_id": len(vocab) - 1}
    config = transformers.CLIPConfig(text_config=text, vision_config=SHAPE, projection_dim=48)
    transformers.CLIPModel(config).save_pretrained(folder)
    transformers.CLIPImageProcessor().save_pretrained(folder)


def siglip(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    words = Path(__file__).parent.parent / "features" / "model" / "vocabulary.txt"
    sentencepiece.SentencePieceTrainer.train(
        input=words,
        model_prefix=folder / "spiece",
        vocab_size=600,
        byte_fallback=True,
        minloglevel=2,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
    )
    tokenizer = transformers.SiglipTokenizer(str(folder / "spiece.model"))
    tokenizer.save_pretrained(folder)
    vocab = [[tokenizer.sp_model.id_to_piece(i), tokenizer.sp_model.get_score(i)] for i in range(600)]
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"type": "Unigram", "unk_id": 2, "vocab": vocab}}))
    config = transformers.SiglipConfig(text_config=SHAPE | {"vocab_size": 600}, vision_config=SHAPE)
    transformers.SiglipModel(config).save_pretrained(folder)
    transformers.SiglipImageProcessor().save_pretrained(folder)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.manual_seed(0)
    clip(Path(sys.argv[1]) / "tiny-clip")
    siglip(Path(sys.argv[1]) / "tiny-siglip")
