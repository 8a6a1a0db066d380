"""Where PyTorch runs, in which precision, and with which random numbers."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from llvmlite.binding import get_host_cpu_features

from firth.draws import Key

_KEPT_KERNELS = "32"
"""On a CPU, PyTorch would keep a kernel for each shape of batch, and so grow by gigabytes. It has no other switch."""
_GENERATOR = threading.Lock()
"""PyTorch's generator is the whole process's, and jobs may be threads of one."""


@dataclass(frozen=True)
class Machine:
    device: Any
    precision: Any
    """Of matrix products. Weights are kept in single precision."""

    @classmethod
    def best(cls) -> "Machine":
        """A GPU if there is one, and bfloat16 where the hardware has it."""
        for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(name, _KEPT_KERNELS)
        device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        if device.type == "cuda":
            halved = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            halved = device.type == "cpu" and get_host_cpu_features().get("avx512bf16", False)
        return cls(device, torch.bfloat16 if halved else torch.float32)

    def __str__(self) -> str:
        place = torch.cuda.get_device_name() if self.device.type == "cuda" else f"the {self.device.type.upper()}"
        precision = str(self.precision).removeprefix("torch.")
        return f"{place} in {precision}, with PyTorch {torch.__version__} and transformers {transformers.__version__}"

    def tensor(self, array: Any) -> Any:
        return torch.as_tensor(array, device=self.device)

    def products(self) -> Any:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16)

    @contextmanager
    def seeded(self, key: Key) -> Iterator[None]:
        """The caller's own generator is left as it was."""
        others = [] if self.device.type == "cpu" else [self.device]
        with _GENERATOR, torch.random.fork_rng(others, device_type=self.device.type):
            torch.manual_seed(int(key))
            yield


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Sums are rounded differently on different numbers of them."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
