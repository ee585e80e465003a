"""A batch: plan the runs, open the outputs, and put out each run as its turn comes."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing

import numpy as np

from gtml_cli.cli.batch.audience import Audience
from gtml_cli.cli.batch.errands import errands_for
from gtml_cli.cli.batch.flags import BatchRequest
from gtml_cli.cli.filing import check_outputs
from gtml_cli.jobs.batch.claims import check_claims
from gtml_cli.jobs.batch.dispatch import in_order
from gtml_cli.jobs.batch.plans import Changes, Plan, read_plans
from gtml_cli.jobs.batch.pools import Cluster, Pool, Processes
from gtml_cli.outputs.progress import showing_progress
from gtml_cli.report import Steps
from gtml_cli.specs.axes import axes_from_flags


def execute_batch(request: BatchRequest) -> int:
    changes = Changes(request.assignments, request.passed_on, axes_from_flags(request.sweeps))
    plans = read_plans(request.specs, changes, request.out)
    check_outputs(request.outputs(), request.as_json)
    check_claims(plans, request.outputs())
    audience = Audience(request, plans)
    errands = errands_for(plans, request.out)
    with audience.listening(), ExitStack() as stack:
        done = stack.enter_context(closing(in_order(errands, _pool(request, plans))))
        has_bar = sys.stderr.isatty() and not (request.as_json and sys.stdout.isatty())
        advance = stack.enter_context(showing_progress("run")) if has_bar else None
        one_run = Steps({"run": np.ones(1)}, sum(plan.size for plan in plans))
        for errand in done:
            audience.add(errand)
            if advance:
                advance(one_run)
    return audience.sign_off()


def _pool(request: BatchRequest, plans: Sequence[Plan]) -> Pool:
    if request.scheduler:
        return Cluster(request.scheduler)
    jobs = request.jobs or 1
    return Processes(None if isinstance(jobs, str) else jobs, sum(plan.size for plan in plans))
