"""What a template must supply, and how one is found by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from random import Random
from typing import Any, Generic, TypeVar

from workbook_builder.layout import Layout
from workbook_builder.sheets.draft import Picks
from workbook_builder.spec.base import Spec
from workbook_builder.spec.sources import template_name

S = TypeVar("S", bound=Spec)


@dataclass(frozen=True)
class Template(Generic[S]):
    spec: type[S]
    file_name: str
    complete: Callable[[Mapping[str, Any]], S]
    """From the settings that were given to a spec with nothing left to choose."""
    layout: Callable[[S, Picks], Layout]
    scenario: Callable[[S, Random, int], S]
    """The spec with other live inputs. The first few numbers are the edge cases."""
    edge_cases: int


def find_template(name: str) -> Template[Any]:
    template: Template[Any] = import_module(f"{__package__}.{template_name(name)}").TEMPLATE
    return template
