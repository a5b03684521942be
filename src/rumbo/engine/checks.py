"""Everything that publishing looks for."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from rumbo.engine.action import Issue
from rumbo.engine.document import MAX_PROBLEMS, Problem
from rumbo.engine.model import Reference, StepId, find
from rumbo.engine.paths import Parts, dotted
from rumbo.engine.program import Program, borrowed_by, paths_in, trigger_problem
from rumbo.engine.project import World
from rumbo.engine.templates import Template
from rumbo.engine.trigger import Trigger
from rumbo.engine.variables import (
    explain_unknown,
    is_provided,
    may_be_missing,
    provided_at_start,
    provided_before,
)
from rumbo.errors import did_you_mean

Check = Callable[[Program, World], Iterable[Problem]]
_CHECKS: list[Check] = []


def workflow_check(check: Check) -> Check:
    """Registers a check that looks at more than one action."""
    _CHECKS.append(check)
    return check


def check_program(program: Program, world: World) -> list[Problem]:
    """Stops at the last error that would be listed. Warnings never crowd one out."""
    problems, counts = [], Counter[str]()
    for problem in (problem for check in _CHECKS for problem in check(program, world)):
        counts[problem.severity] += 1
        if counts[problem.severity] <= MAX_PROBLEMS:
            problems.append(problem)
        if counts["error"] == MAX_PROBLEMS:
            break
    return problems


@workflow_check
def _trigger(program: Program, world: World) -> Iterator[Problem]:
    trigger, provided = program.trigger, provided_at_start(program)
    issues = chain(
        trigger.check(world), _references(trigger, world), check_variables(trigger, provided)
    )
    for issue in issues:
        yield trigger_problem(issue.field, issue.message, issue.severity == "warning")
    document, anywhere = program.document, set[Parts]().union(*provided_before(program).values())
    for issue in chain(
        check_variables({"reentry": document.reentry}, provided),
        check_variables({"exit": document.exit}, anywhere),
        check_variables({"goal": document.goal}, provided | {("event",)}),
    ):
        yield Problem(path=issue.field, message=issue.message, severity=issue.severity)


@workflow_check
def _actions(program: Program, world: World) -> Iterator[Problem]:
    provided = provided_before(program)
    for index, node in enumerate(program.nodes):
        action = node.action
        if action.is_terminal and not node.is_last:
            message = (
                f"{action.action_type} is terminal, so it must be the last action of its step."
            )
            yield node.problem("action_type", message)
        issues = [action.check(world), _references(action, world), _links(action, program)]
        if index in provided and type(program.trigger) is not Trigger:
            own = action.outputs() if action.reads_own_outputs() else ()
            known = provided[index] | {tuple(p.split(".")) for p in own}
            issues += [
                check_variables(action, known, program.trigger.may_provide),
                _borrowed_variables(action, world, provided[index]),
                _requirements(action.requirements(), provided[index]),
            ]
        for issue in chain(*issues):
            yield node.problem(issue.field, issue.message, issue.severity == "warning")


@workflow_check
def _unreachable_steps(program: Program, _world: World) -> Iterator[Problem]:
    reachable = provided_before(program)
    for step, start in program.starts.items():
        if start not in reachable:
            message = f"The step '{step}' is unreachable: no action leads to it."
            yield Problem(path=f"steps.{step}", message=message, step=step)


@workflow_check
def _loops_without_a_wait(program: Program, _world: World) -> Iterator[Problem]:
    restless = {
        index: list(program.successors(index))
        for index, node in enumerate(program.nodes)
        if not node.action.waits() and not node.unreadable
    }
    while cycle := _find_cycle(restless):
        steps = list(dict.fromkeys(program.nodes[index].step for index in sorted(cycle)))
        message = f"This loop has no wait, so it would spin: {' → '.join([*steps, steps[0]])}."
        yield program.nodes[max(cycle)].problem("action_type", message)
        restless = {index: after for index, after in restless.items() if index not in cycle}


def _find_cycle(graph: dict[int, list[int]]) -> set[int]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return set(error.args[1])
    return set()


def _links(config: object, program: Program) -> Iterator[Issue]:
    for field, step in find(config, StepId):
        if step not in program.starts:
            hint = did_you_mean(step, program.starts)
            yield Issue(field=field, message=f"There is no step '{step}'.{hint}")


def _references(config: object, world: World) -> Iterator[Issue]:
    for field, reference in find(config, Reference):
        if reference not in world.catalog.get(reference.kind, {}):
            yield Issue(field=field, message=f"There is no {reference.kind} '{reference}'.")


def check_variables(
    config: object, provided: set[Parts], sometimes: dict[str, str] | None = None
) -> Iterator[Issue]:
    for field, path in paths_in(config):
        if not is_provided(path, provided):
            severity, message = explain_unknown(path, provided)
            if not is_provided(path[:1], provided) and (who := (sometimes or {}).get(str(path[0]))):
                severity, message = "warning", f"Only {who} has {dotted(path)}."
            yield Issue(field=field, message=message, severity=severity)
    for field, template in find(config, Template):
        for path in sorted(template.unguarded_paths()):
            if is_provided(path, provided) and may_be_missing(path, provided):
                message = f"Where {dotted(path)} is missing, this will fail. Add | default: '…'."
                yield Issue(field=field, message=message, severity="warning")


def _borrowed_variables(config: object, world: World, provided: set[Parts]) -> Iterator[Issue]:
    for field, parts in borrowed_by(config, world):
        # Each locale's variant tends to read the same ones.
        for issue in {one.message: one for one in check_variables(parts, provided)}.values():
            yield issue.model_copy(update={"field": field})


def _requirements(requirements: Iterable[str], provided: set[Parts]) -> Iterator[Issue]:
    for requirement in requirements:
        options = requirement.split("|")
        if not any(is_provided(tuple(option.split(".")), provided) for option in options):
            message = f"This action needs {' or '.join(options)}, which runs here may not have."
            yield Issue(field="", message=message, severity="warning")
