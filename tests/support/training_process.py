"""One of two processes that train for a step on scripted rollouts. The first saves the gradients."""

# pyright: reportMissingImports=false

import json
import sys

import torch

from portalsim.bridges.trl import Episodes, PortalGRPOTrainer

from .training import TASK, Gradients, config, script_replies

given, gradients = json.loads(sys.argv[1]), Gradients()
with Episodes(TASK, seeds=[0], after=-2) as episodes:
    args = config(given["folder"], ddp_backend="gloo")
    trainer = PortalGRPOTrainer(given["model"], episodes, args, chat=given["chat"], callbacks=[gradients])
    assert args.world_size == 2
    script_replies(trainer, given["scripts"][2 * args.process_index :][:2])
    trainer.train()
if args.process_index == 0:
    torch.save(gradients.by_name, f"{given['folder']}/gradients.pt")
trainer.end()
