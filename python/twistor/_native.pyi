# The binding is private, and the modules beside it give its results their types.
from typing import Any

class AssemblyError(ValueError): ...
class KernelError(ValueError): ...

def __getattr__(name: str) -> Any: ...  # noqa: ANN401
