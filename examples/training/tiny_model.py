"""Make a tiny Qwen3-VL with random weights, to try the recipe on a CPU: python tiny_model.py train.jsonl models/tiny

Nothing is downloaded. The tokenizer is learned from the exported samples, and a screenshot is shrunk to 15 tokens.
"""

import argparse

import transformers
from trl.chat_template_utils import qwen3_vl_chat_template

from portalsim.bridges.trl import load_samples

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("samples", help="a file from `portalsim export`")
parser.add_argument("out", help="the folder to save the model in")
given = parser.parse_args()

texts = (
    part.get("text", "")
    for sample in load_samples(given.samples).remove_columns("images")
    for message in sample["prompt"] + sample["completion"]
    for part in message["content"]
)
marks = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
tokenizer = transformers.Qwen2Tokenizer().train_new_from_iterator(texts, 1500, new_special_tokens=marks)
tokenizer.eos_token = "<|im_end|>"
processor = transformers.Qwen3VLProcessor(
    transformers.Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 32 * 32, "longest_edge": 160 * 128}),
    tokenizer,
    transformers.Qwen3VLVideoProcessor(),
    chat_template=qwen3_vl_chat_template,
)
config = transformers.Qwen3VLConfig(
    text_config={
        "vocab_size": len(tokenizer),
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "head_dim": 32,
        "rope_parameters": {"rope_type": "default", "rope_theta": 10_000.0, "mrope_section": [6, 5, 5]},
    },
    vision_config={
        "depth": 2,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_heads": 2,
        "out_hidden_size": 64,
        "num_position_embeddings": 64,
        "deepstack_visual_indexes": [0],
    },
    image_token_id=processor.image_token_id,
    video_token_id=processor.video_token_id,
    vision_start_token_id=processor.vision_start_token_id,
    vision_end_token_id=processor.vision_end_token_id,
)
transformers.set_seed(0)
model = transformers.Qwen3VLForConditionalGeneration(config)
model.generation_config.eos_token_id = tokenizer.eos_token_id
model.save_pretrained(given.out)
processor.save_pretrained(given.out)
print(f"Saved a model of {model.num_parameters():,} parameters in {given.out}")
