"""Evaluates with Inspect's mock model. The last sample waits until there is a file `enough`."""

import asyncio
import os
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes
from inspect_ai.solver import solver

answer = sys.argv[1]


@solver
def constant():
    async def solve(state, generate):
        while state.sample_id == 40 and not os.path.exists("enough"):
            await asyncio.sleep(0.05)
        state.output = ModelOutput.from_content("mockllm", answer)
        return state

    return solve


samples = [Sample(id=n, input="Yes or no?", target="no" if n % 4 else "yes", metadata={"half": n % 2}) for n in range(1, 41)]
eval(Task(dataset=samples, solver=constant(), scorer=includes(), name="guess"), model="mockllm/model", log_dir="evals", display="none")
