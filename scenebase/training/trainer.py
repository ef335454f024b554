"""The one training loop. A run that is interrupted and resumed ends with the same weights."""

import random
import sys
import time
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from scenebase.schema import InputError, ScenebaseError
from scenebase.support.progress import progress
from scenebase.training.settings import Settings
from scenebase.training.task import Task

CHECKPOINT_SECONDS = 60
_NEW_LAYER_SPEED = 5
_WARM_UP = 0.04


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise ScenebaseError(
            f"The device {name!r} is not usable here. Try --device cpu."
        ) from error


def has_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, it is much slower than full precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


class Trainer:
    """`run_id` stands for the data and settings; only a checkpoint with the same one is resumed."""

    def __init__(self, task: Task, settings: Settings, checkpoint: Path, run_id: str) -> None:
        self.task, self.settings, self.checkpoint, self.run_id = task, settings, checkpoint, run_id
        self.device = choose_device(settings.device)
        network = task.network.to(self.device).train()
        self.weights = {
            name: each for name, each in network.named_parameters() if each.requires_grad
        }
        groups = [
            {
                "params": [w for n, w in self.weights.items() if n.startswith("encoder.") == old],
                "speed": 1 if old else _NEW_LAYER_SPEED,
            }
            for old in (True, False)
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)

    def fit(self) -> None:
        first_epoch, first_batch = self._resume()
        epochs, saved = self.settings.epochs, time.monotonic()
        for epoch in range(first_epoch, epochs):
            batches = self.task.batches(random.Random(f"{self.settings.seed} {epoch}"))
            numbers = range(first_batch if epoch == first_epoch else 0, len(batches))
            total = 0.0
            for number in progress(numbers, label=f"Epoch {epoch + 1}/{epochs}", unit="batches"):
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self._save(epoch, number)
                    saved = time.monotonic()
                torch.manual_seed(hash((self.settings.seed, epoch, number)))
                total += self._step(
                    batches[number], (epoch + (number + 0.5) / len(batches)) / epochs
                )
            print(f"Epoch {epoch + 1}/{epochs}: loss {total / len(numbers):.4f}", file=sys.stderr)

    def _step(self, batch: object, done: float) -> float:
        rate = self.settings.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["speed"]
        with torch.autocast(self.device.type, torch.bfloat16, has_bfloat16(self.device)):
            loss = self.task.loss(batch)
        if not loss.isfinite():
            raise ScenebaseError("Training diverged. Start again with a lower --learning-rate.")
        loss.backward()
        nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return float(loss.detach())

    def _save(self, epoch: int, batch: int) -> None:
        tensors = {f"{name}/": weight.detach() for name, weight in self.weights.items()}
        for name, weight in self.weights.items():
            tensors |= {f"{name}/{key}": part for key, part in self.optimiser.state[weight].items()}
        draft = self.checkpoint.with_suffix(".part")
        save_file(tensors, draft, {"run": self.run_id, "place": f"{epoch} {batch}"})
        draft.replace(self.checkpoint)

    def _resume(self) -> tuple[int, int]:
        if not self.checkpoint.exists():
            return 0, 0
        remedy = "Delete it to start afresh, or choose another --output."
        try:
            with safe_open(self.checkpoint, "pt", str(self.device)) as saved:
                if saved.metadata()["run"] != self.run_id:
                    problem = "is an unfinished run with other data or settings"
                    raise InputError(self.checkpoint, None, problem, remedy)
                for stored in saved.keys():  # noqa: SIM118
                    name, _, key = stored.partition("/")
                    if key:
                        self.optimiser.state[self.weights[name]][key] = saved.get_tensor(
                            stored
                        ).clone()
                    else:
                        self.weights[name].data.copy_(saved.get_tensor(stored))
                epoch, batch = map(int, saved.metadata()["place"].split())
        except SafetensorError as error:
            raise InputError(self.checkpoint, None, "is damaged", remedy) from error
        print(f"Resuming in epoch {epoch + 1}, at batch {batch + 1}.", file=sys.stderr)
        return epoch, batch
