"""Fine-tune a vision-language model on the samples of `portalsim export`. docs/training.md has the whole recipe.

python fine_tune.py --model_name_or_path Qwen/Qwen3-VL-8B-Instruct --samples train.jsonl --output_dir models/sft
"""

from saving import save_whole_model
from trl import ModelConfig, SFTConfig, SFTTrainer, TrlParser, get_peft_config

from portalsim.bridges.trl import load_samples

parser = TrlParser((ModelConfig, SFTConfig))
parser.add_argument("--samples", required=True, help="a file from `portalsim export`")
parser.set_defaults_with_config(
    max_length=None,  # TRL would otherwise keep only the first 1,024 tokens, and the reply comes last.
    per_device_train_batch_size=1,
    gradient_accumulation_steps=8,
    num_train_epochs=1,
    report_to="none",
)
model, config, given = parser.parse_args_and_config()
config.model_init_kwargs = {"dtype": model.dtype, "attn_implementation": model.attn_implementation}

trainer = SFTTrainer(
    model.model_name_or_path, config, train_dataset=load_samples(given.samples), peft_config=get_peft_config(model)
)
trainer.train(config.resume_from_checkpoint)
save_whole_model(trainer)
