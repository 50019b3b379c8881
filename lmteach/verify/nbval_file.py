"""nbval's runner for one file, changed where its verdict on a cell would differ from Jupyter's."""

from queue import Empty
from typing import Any

from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbFile

from lmteach.verify.notebook import foreign_kernel

# Pictures hold dates and random ids. nbval itself leaves out only PNG and JPEG.
VECTOR_PICTURES = ("image/svg+xml", "application/pdf")
# What is new in every run, or on every computer, and so is not compared.
INCIDENTAL = {
    r"\bat 0x[0-9a-fA-F]{6,}": "at 0x",  # An object's address.
    r"\bT_[0-9a-f]{5}": "T_",  # The id of a styled pandas table.
    r"(?m)^.*\.py:\d+: (?=\w*Warning: )": "",  # The file that a warning came from.
    r"(?m)^(CPU times|Wall time): .*": r"\1",  # What %time prints.
    r"(?m)^.* per loop \(mean ± std\. dev\. of .*": "per loop",  # What %timeit prints.
    r"(?m)^Overwriting (?=.+$)": "Writing ",  # What %%writefile prints the second time.
}


class Kernel(RunningKernel):  # type: ignore[misc]
    # What the last cell raised. nbval misses an error with no traceback, as of an unknown magic.
    failure = ""

    def get_message(self, stream: str, timeout: float | None = None) -> Any:
        message = super().get_message(stream, timeout)
        if stream == "shell" and message["content"].get("status") == "error":
            self.failure = "{ename}: {evalue}".format_map(message["content"])
        return message

    def execute_cell_input(self, cell_input: str, allow_stdin: bool | None = None) -> object:
        self.failure = ""
        # IPython looks in its history for the semicolon that hides a cell's value.
        return self.kc.execute(
            cell_input, store_history=True, allow_stdin=allow_stdin, stop_on_error=False
        )

    def await_reply(self, msg_id: str, timeout: float) -> None:
        """Wait a second at a time, so that a kernel that has died is noticed."""
        for _ in range(int(timeout)):
            try:
                super().await_reply(msg_id, timeout=1)
                return
            except Empty:
                if not self.is_alive():
                    raise RuntimeError("The kernel died.") from None
        raise Empty


class NotebookFile(IPyNbFile):  # type: ignore[misc]
    def setup(self) -> None:
        self.skip_compare += VECTOR_PICTURES
        self.sanitize_patterns.update(INCIDENTAL)
        name = foreign_kernel(self.nb) or CURRENT_ENV_KERNEL_NAME
        self.kernel = Kernel(name, cwd=str(self.path.parent))
