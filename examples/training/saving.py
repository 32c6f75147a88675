"""Saves a trained model so that the next stage, or a server, can load it by its folder."""

import peft


def save_whole_model(trainer):
    """Save the model and its processor in the trainer's `output_dir`, with any LoRA adapter merged into the weights."""
    if isinstance(trainer.model, peft.PeftModel):
        trainer.model = trainer.model.merge_and_unload()
    trainer.save_model()
