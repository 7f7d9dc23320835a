"""Keep the user's choice of model for one project. It lies outside the repository, whose files may not choose one."""

import json
import os

from phasemem import home
from phasemem.checkout.json_file import read_json
from phasemem.checkout.project import Project
from phasemem.config.layers import FLAGS, Layer
from phasemem.config.places import anchored
from phasemem.config.resolving import resolved
from phasemem.errors import PhasememError, UsageError
from phasemem.files import make_private_folder, write_atomically


def with_model(layers: list[Layer], name: str) -> list[Layer]:
    """`layers` as they will be once `name` is remembered. Raises when a higher one would go on overruling it."""
    if not name.strip():
        raise UsageError("name a model, such as multilingual")
    chosen = anchored(Layer(home.projects_file(), {"model": name}, trusted=True), None)
    for layer in layers:
        is_higher = layer.origin == FLAGS or layer.origin.startswith("the environment")
        if is_higher and "model" in layer.values and resolved([layer]).model != resolved([chosen]).model:
            raise UsageError(f"model is set in {layer.origin}, which would overrule this choice; unset it first")
    return [layers[0], chosen, *layers[1:]]


def remember(project: Project, model: str) -> None:
    path = home.projects_file()
    projects = read_json(path, path)
    earlier = projects.get(project.root)
    projects[project.root] = (earlier if isinstance(earlier, dict) else {}) | {"model": model}
    try:
        make_private_folder(os.path.dirname(path))
        write_atomically(path, json.dumps(projects, indent=2) + "\n")
    except OSError as error:
        raise PhasememError(f"cannot write {path}: {error.strerror}") from None
