from typing import Annotated, Any

from gtml_cli.errors import InputError
from gtml_cli.specs import values
from gtml_cli.specs.base import Spec, key
from gtml_cli.specs.values import Kind, Weights


def _weights(value: Any) -> Weights:
    return values.weights(value if isinstance(value, dict) else values.items(value, values.text))


_Weights = Annotated[Weights | None, Kind(_weights, values.WEIGHTS_SCHEMA, "P,Q,...", nested=True)]


class EntropySpec(Spec):
    """Measure a distribution: its entropy, and with a second, cross entropy and KL divergence."""

    name = "entropy"
    examples = ("gtml entropy 1/2,1/4,1/4", "gtml entropy 1/2,1/2 1/4,3/4 --unit nats")
    arguments = ("p", "q")

    p: _Weights = key("A distribution, such as 1/2,1/4,1/4.")
    q: _Weights = key("A second one over the same outcomes.")

    def check_keys(self) -> None:
        if self.p is None:
            raise InputError("there is no distribution; give one, such as 1/2,1/4,1/4", key=("p",))
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        return {"trace": "by entropy, which has no steps"}
