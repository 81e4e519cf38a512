"""Export a Hugging Face picture model to a folder that `espalier --model` reads.

Usage: export_model.py REPOSITORY|tiny-clip FOLDER [PICTURE...]

tiny-clip is a small CLIP with random weights, for tests. The folder also gets
reference.json: what transformers itself computes for the pictures and some texts.
Needs torch, transformers, onnx and Pillow.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image, ImageOps
from tokenizers import pre_tokenizers

TEXTS = [
    "a photo of a dog on a beach",
    "It's 1920: the   CAFÉ's façade, cafe\u0301!",
    "東京タワーと富士山 🐼🎋",
    "Straße İstanbul ΟΔΟΣ привет\tмир ½ x²",
    "don't 're'll <b>&amp; 3.14",
    "long " * 100,
]


class Outputs(torch.nn.Module):  # type: ignore[misc]
    """A model called through a function that picks its outputs."""

    def __init__(self, model: Any, call: Callable[[Any], Any]) -> None:
        super().__init__()
        self.model, self.call = model, call

    def forward(self, x: Any) -> Any:
        return self.call(x)


def export(module: Outputs, example: Any, path: Path, given: str, names: list[str]) -> None:
    axes = {name: {0: "batch"} for name in [given, *names]}
    if given == "input_ids":
        axes[given][1] = "length"
    torch.onnx.export(
        module.eval(), (example,), str(path), input_names=[given], output_names=names, dynamic_axes=axes, dynamo=False
    )


def tiny_clip() -> tuple[Any, Any, Any]:
    """Return a model, its picture processor and a tokenizer trained on a few words."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pieces = letters + [letter + "</w>" for letter in letters]
    merges: Any = []
    for word in "photo of dog on beach the long caf\u00c3\u00a9 's ph ho to be ea".split():
        parts = [*word[:-1], word[-1] + "</w>"]
        for i in range(1, len(parts)):
            if "".join(parts[: i + 1]) not in pieces:
                merges.append(("".join(parts[:i]), parts[i]))
                pieces.append("".join(parts[: i + 1]))
    vocab = {piece: i for i, piece in enumerate([*pieces, "<|startoftext|>", "<|endoftext|>"])}
    tokenizer = transformers.CLIPTokenizer(vocab=vocab, merges=merges, model_max_length=77)
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    text = shape | {"vocab_size": len(vocab), "bos_token_id": len(vocab) - 2, "eos_token_id": len(vocab) - 1}
    config = transformers.CLIPConfig(text_config=text, vision_config=shape, projection_dim=48)
    return transformers.CLIPModel(config), transformers.CLIPImageProcessor(), tokenizer


def main(name: str, folder: Path, pictures: list[str]) -> None:
    tokenizer = None
    if name == "tiny-clip":
        model, processor, tokenizer = tiny_clip()
    else:
        config = transformers.AutoConfig.from_pretrained(name)
        classifies = any(kind.endswith("ForImageClassification") for kind in config.architectures)
        model = (
            transformers.AutoModelForImageClassification if classifies else transformers.AutoModel
        ).from_pretrained(name)
        processor = transformers.AutoImageProcessor.from_pretrained(name)
        if config.model_type == "clip":
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model.eval().config.save_pretrained(folder)
    processor.save_pretrained(folder)

    def see(pixels: Any) -> tuple[Any, ...]:
        if tokenizer:
            return (model.visual_projection(model.vision_model(pixels).pooler_output),)
        output = model.base_model(pixels)
        features = (
            output.last_hidden_state[:, 0] if output.last_hidden_state.dim() == 3 else output.pooler_output.flatten(1)
        )
        return (features, model.classifier(features)) if hasattr(model, "classifier") else (features,)

    def prepare(picture: Any) -> Any:
        return processor(picture.convert("RGB"), return_tensors="pt").pixel_values

    blank = prepare(Image.new("RGB", (300, 300))).repeat(2, 1, 1, 1)
    export(
        Outputs(model, see),
        blank,
        folder / "vision_model.onnx",
        "pixel_values",
        ["image_embeds", "logits"][: len(see(blank))],
    )
    vectors = {path: see(prepare(ImageOps.exif_transpose(Image.open(path))))[0][0].tolist() for path in pictures}
    texts = []
    if tokenizer:
        tokenizer.save_pretrained(folder)
        read = Outputs(model, lambda ids: model.text_projection(model.text_model(ids).pooler_output))
        export(
            read,
            torch.tensor([tokenizer(TEXTS[0]).input_ids] * 2),
            folder / "text_model.onnx",
            "input_ids",
            ["text_embeds"],
        )
        for text in TEXTS:
            ids = tokenizer(text, truncation=True).input_ids
            texts.append({"text": text, "ids": ids, "vector": read(torch.tensor([ids]))[0].tolist()})
    (folder / "reference.json").write_text(json.dumps({"pictures": vectors, "texts": texts}))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with torch.no_grad():
        main(sys.argv[1], Path(sys.argv[2]), [str(Path(p).resolve()) for p in sys.argv[3:]])
