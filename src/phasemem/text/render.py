"""Every text that phasemem writes comes from a template, which a project may override."""

from functools import cache, lru_cache

from jinja2 import StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from phasemem import assets
from phasemem.checkout.project import Project
from phasemem.errors import one_line
from phasemem.text import quoting

#: Sandboxed, because an override comes from a repository and must not be able to run a program.
_ENVIRONMENT = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
)
_ENVIRONMENT.filters["inert"] = lambda text: quoting.inert(quoting.one_line(str(text)))


@lru_cache(maxsize=32)
def _compiled(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)


@cache
def _built_in(name: str) -> str:
    return (assets.root() / "templates" / name).read_text(encoding="utf-8")


class Renderer:
    def __init__(self, project: Project, name: str) -> None:
        self._name, self._source = name, f"{project.relative(project.planning)}/phasemem/templates/{name}"
        self._override = project.text(project.absolute(self._source))
        #: Why the project's own template was passed over, once it has been.
        self.fault: str | None = None

    def __call__(self, **values: object) -> str:
        if self._override and not self.fault:
            try:
                return _compiled(self._override).render(values)
            except Exception as error:  # noqa: BLE001 - a template can raise anything
                self.fault = f"{self._source} is broken ({one_line(error)[:100]}); the built-in template was used"
        return _compiled(_built_in(self._name)).render(values)
