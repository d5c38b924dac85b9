"""`replay` and `identify`."""

import time
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from operator import itemgetter

from bananalock.auth import media
from bananalock.auth.learning import without_expired
from bananalock.auth.matching import Gallery
from bananalock.auth.people import Person
from bananalock.auth.store.file import Store
from bananalock.camera.files import media_in
from bananalock.camera.recording import Recording
from bananalock.cli.models import models_folder
from bananalock.cli.output import each_readable, remark, say
from bananalock.models.preload import load_all
from bananalock.perception.measurements import MatchLevel
from bananalock.runtime import redaction
from bananalock.runtime.options import Options
from bananalock.runtime.replay import Replay
from bananalock.runtime.trace import Traced, trace
from bananalock.session.events import Decision
from bananalock.settings import file
from bananalock.settings.schema import Settings


def _stored(options: Options) -> tuple[tuple[Person, ...], Settings]:
    settings = file.load(options.home, options.overrides)
    people = without_expired(Store(options.home, settings.key_storage).load(), time.time())
    redaction.hide(person.name for person in people)
    return people, settings


def _load_models(options: Options, people: Sequence[Person]) -> None:
    problem = load_all(models_folder(options))
    if problem and any(person.needs_extra_models for person in people):
        remark(f"{problem} Until then, no face can unlock or be identified.")


def _say_traced(given: Namespace, source: str, traced: Traced) -> None:
    fields = {"source": source, "t": round(traced.t, 3), "event": "step", "reason": traced.reason}
    which = f" ({traced.step})" if traced.step and traced.step != traced.reason else ""
    text = f"{source} {traced.t:7.2f} s  {'step':<10} {traced.reason}{which}  {traced.person or ''}"
    say(given, text.rstrip(), {**fields, "person": traced.person, "step": traced.step})


def say_decisions(given: Namespace, source: str, t: float, decisions: list[Decision]) -> None:
    for decision in decisions:
        fields = {"source": source, "t": round(t, 3), "event": decision.act, "reason": decision.reason}
        text = f"{source} {t:7.2f} s  {decision.act:<10} {decision.reason}  {decision.person or ''}"
        say(given, text.rstrip(), {**fields, "person": decision.person})


def replay(options: Options, given: Namespace) -> None:
    for video in given.videos:  # a bad name is reported before the first minute is spent
        Recording(video).close()
    people, settings = _stored(options)
    if not people:
        remark("Nobody is enrolled, so nothing will lock. Run `bananalock enroll --name NAME` first.")
    _load_models(options, people)
    for video in given.videos:
        with Recording(video) as recording:
            run = Replay(recording, people, settings, locked=given.locked, typing=given.typing)
            decisions = run.run(None if given.trace else partial(say_decisions, given, str(video)))
        events: list[Traced] = []
        if given.trace:
            with Recording(video) as recording:
                events = list(trace(recording, people, settings))
            lines = [(event.t, partial(_say_traced, given, str(video), event)) for event in events]
            lines += [
                (t, partial(say_decisions, given, str(video), t, [decision])) for t, decision in decisions
            ]
            for _, say_line in sorted(lines, key=itemgetter(0)):
                say_line()
        if not (decisions or events or given.json):
            say(given, f"{video}: nothing happened", {})


def identify(options: Options, given: Namespace) -> None:
    paths = media_in(given.paths)
    people, settings = _stored(options)
    gallery = Gallery(people, settings.match_threshold)
    _load_models(options, people)
    for path, matches in each_readable(paths, given.paths, partial(media.identify, gallery=gallery)):
        if not matches and not given.json:
            say(given, f"{path}: no face", {})
        for match, live in ((found.match, found.live) for found in matches):
            person = match.person if match.level is MatchLevel.STRONG_MATCH else None
            answer = (
                "unknown" if match.level is MatchLevel.STRANGER else "identified" if person else "uncertain"
            )
            distance = None if match.distance is None else round(match.distance, 4)
            text = f"{path}: {person or answer}" + ("" if distance is None else f" (distance {distance:.3f})")
            fields = {
                "source": str(path),
                "person": person,
                "distance": distance,
                "answer": answer,
                "live": live,
            }
            say(given, f"{text}, on a photo or a screen" if live is False else text, fields)
