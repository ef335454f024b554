"""From copied data to a model folder."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.registry import resolve, spec_of
from scenebase.schema import InputError
from scenebase.support.allocator import keep_freed_memory
from scenebase.training.data import Gathered
from scenebase.training.export import export
from scenebase.training.settings import Settings
from scenebase.training.task import Task
from scenebase.training.trainer import Trainer, choose_device


def train(data: Gathered[Any], settings: Settings, folder: ModelFolder) -> None:
    choose_device(settings.device)
    # Each step's large tensors would otherwise be faulted in anew.
    keep_freed_memory(largest_block=1 << 25, total=1 << 30)
    torch.manual_seed(settings.seed)
    task: Task = resolve(spec_of(settings.parser).task)(data, settings)
    if settings.start_from:
        _load_network(task, ModelFolder(Path(settings.start_from)))
    anywhere = msgspec.structs.replace(settings, device="")
    run_id = hashlib.sha256(f"{data.digest()} {anywhere}".encode()).hexdigest()
    Trainer(task, settings, folder.checkpoint, run_id).fit()

    save_model(task.network, str(folder.network))
    draft = folder.weights.with_suffix(".part")
    export(task.network, task.samples(), task.outputs, draft)
    if hasattr(task, "pieces"):
        task.pieces.tokenizer.save(str(folder.tokenizer), pretty=False)
    folder.labels.write_bytes(msgspec.json.encode(task.labels))
    draft.replace(folder.weights)
    task.finish(folder)
    folder.checkpoint.unlink(missing_ok=True)


def _load_network(task: Task, start: ModelFolder) -> None:
    try:
        load_model(task.network, start.network)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(
            start.network,
            None,
            "does not hold the weights of this network",
            "Name a folder that `scenebase train` wrote with the same --encoder and --layers.",
        ) from error
