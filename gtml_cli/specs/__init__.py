"""One model a command. A key's name, type, default and help are written here and nowhere else."""

from gtml_cli.specs.base import Spec
from gtml_cli.specs.bayes import BayesSpec
from gtml_cli.specs.boost import BoostSpec
from gtml_cli.specs.classify import ClassifySpec
from gtml_cli.specs.entropy import EntropySpec
from gtml_cli.specs.mw import MwSpec
from gtml_cli.specs.predict import PredictSpec
from gtml_cli.specs.replicate import ReplicateSpec
from gtml_cli.specs.solve import SolveSpec

# A command's job is the module of the same name in `jobs`.
SPECS: dict[str, type[Spec]] = {
    spec.name: spec
    for spec in (
        SolveSpec,
        MwSpec,
        PredictSpec,
        ReplicateSpec,
        BayesSpec,
        BoostSpec,
        ClassifySpec,
        EntropySpec,
    )
}
