"""Train a fine-tuned model by GRPO on episodes of the train split. docs/training.md has the whole recipe.

python grpo.py --model_name_or_path models/sft --tasks generated --max_steps 200 --output_dir models/grpo
"""

import json

from saving import save_whole_model
from trl import GRPOConfig, ModelConfig, TrlParser, get_peft_config

from portalsim import LevelSampler
from portalsim.bridges.trl import Episodes, PortalGRPOTrainer

parser = TrlParser((ModelConfig, GRPOConfig))
parser.add_argument("--tasks", help="patterns, with commas between them; by default the train split's written tasks")
parser.add_argument("--task_seeds", type=int, nargs="+", help="only these seeds")
parser.add_argument("--after", type=int, default=0, help="steps that the reference plays first; -3 leaves its last 3")
parser.add_argument("--max_turns", type=int, help="grade a rollout as it stands after this many replies")
parser.add_argument("--reward", default="score", help="score, pass or milestones")
parser.add_argument("--pass_rate", type=float, help="keep generated tasks at the levels that pass about this often")
parser.add_argument("--chat", type=json.loads, help='the options of the export, such as {"convention": "qwen"}')
parser.set_defaults_with_config(
    num_generations=8, per_device_train_batch_size=1, gradient_accumulation_steps=8, logging_steps=1, report_to="none"
)
model, config, given = parser.parse_args_and_config()
config.model_init_kwargs = {"dtype": model.dtype, "attn_implementation": model.attn_implementation}

source = {"tasks": given.tasks}
if given.pass_rate is not None:
    source = {"sampler": LevelSampler(given.tasks or "generated", pass_rate=given.pass_rate)}

with Episodes(**source, seeds=given.task_seeds, after=given.after, reward=given.reward) as episodes:
    trainer = PortalGRPOTrainer(
        model.model_name_or_path,
        episodes,
        config,
        chat=given.chat,
        max_turns=given.max_turns,
        peft_config=get_peft_config(model),
    )
    trainer.train(config.resume_from_checkpoint)
save_whole_model(trainer)
