"""What the page asks for, as JSON."""

from collections.abc import Callable
from dataclasses import dataclass

from phasemem.viewer.answers import (
    brief,
    drawers,
    files,
    hooks,
    item,
    marks,
    overview,
    promises,
    review,
    search,
    timeline,
    trouble,
    verdicts,
)
from phasemem.viewer.request import Request


@dataclass(frozen=True, slots=True)
class Route:
    answer: Callable[[Request], object]
    #: It takes a POST from the page's own origin, and nothing else.
    writes: bool = False


ROUTES = {
    "api/overview": Route(overview.overview),
    "api/timeline": Route(timeline.timeline),
    "api/search": Route(search.search),
    "api/item": Route(item.item),
    "api/marks": Route(marks.marks),
    "api/drawers": Route(drawers.drawers),
    "api/brief": Route(brief.brief),
    "api/hooks": Route(hooks.hooks),
    "api/promises": Route(promises.promises),
    "api/trouble": Route(trouble.trouble),
    "api/files": Route(files.files),
    "api/story": Route(files.story),
    "api/reviews": Route(review.reviews),
    "api/sheet": Route(review.sheet),
    "api/verdicts": Route(review.of_models),
    "api/rule": Route(verdicts.rule, writes=True),
    "api/finish": Route(verdicts.finish, writes=True),
}
