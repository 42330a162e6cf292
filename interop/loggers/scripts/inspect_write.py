"""Evaluates two prompts with Inspect's mock model, and writes one log of each format."""

from inspect_ai import Task, eval, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool


@tool
def add():
    async def execute(x: int, y: int) -> int:
        """Adds two numbers.

        Args:
            x: One.
            y: The other.
        """
        return x + y

    return execute


def answer(messages, tools, tool_choice, config):
    number = int(messages[1].text.split()[2])
    if number == 11:
        raise RuntimeError("the model is down")
    if messages[-1].role != "tool":
        output = ModelOutput.for_tool_call("mockllm", "add", {"x": number, "y": 1})
    else:
        is_right = "carefully" in messages[0].text or number % 4 == 0
        output = ModelOutput.from_content("mockllm", messages[-1].text if is_right else "no idea")
    output.usage = ModelUsage(input_tokens=10, output_tokens=3, total_tokens=13)
    return output


@task
def sums(prompt):
    samples = [
        Sample(id=f"q{n}", input=f"What is {n} + 1?" + " Take your time." * 20, target=str(n + 1), metadata={"size": "small" if n < 6 else "large"})
        for n in range(12)
    ]
    return Task(dataset=samples, solver=[system_message(prompt), use_tools(add()), generate()], scorer=includes(), epochs=2)


for prompt, log_format in (("Answer.", "json"), ("Answer carefully.", "eval")):
    model = get_model("mockllm/model", custom_outputs=answer)
    eval(sums(prompt), model=model, log_format=log_format, display="none", fail_on_error=False)
