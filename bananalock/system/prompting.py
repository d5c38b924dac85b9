"""One round of random prompts. It accepts nobody: the authenticator judges the attempt."""

from random import Random

from bananalock.auth.attempts import AttemptFinder
from bananalock.auth.authenticator import Attempt, Authenticator, Method, Verdict
from bananalock.auth.challenge import STEPS
from bananalock.perception.measurements import MatchLevel, Observation
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.system.obstacles import Obstacle, Stopped

FACE_WITHIN_S = 2.0
FIRST_STEP_WITHIN_S = 7.0
"""A track that keeps breaking would otherwise draw new first prompts for ever."""
STEP_WORDS = {
    Step.EYES_SHUT: "shut your eyes, then open them",
    Step.MOUTH_OPEN: "open your mouth, then shut it",
    Step.TURN_LEFT: "turn to your left, then back",
    Step.TURN_RIGHT: "turn to your right, then back",
}


class Prompting:
    def __init__(self, t: float, authenticator: Authenticator, rng: Random) -> None:
        self.text = ""
        """The latest prompt."""
        self.begun = False
        """A step has been made, so from now on it is an attempt."""
        self._authenticator = authenticator
        self._finder = AttemptFinder(Method.CHALLENGE, rng, prompt_at_once=True)
        self._started_at = self._face_at = t

    def see(self, t: float, seen: Observation) -> Verdict | None:
        """None while it goes on. Raises Stopped if it ends without an attempt."""
        faces = [face for face in seen.faces if face.at_desk and face.match.level is not MatchLevel.UNJUDGED]
        if faces:
            self._face_at = t
        if not self.begun:
            if faces and all(face.match.level is MatchLevel.STRANGER for face in faces):
                return self._authenticator.judge(t, Attempt(Method.CHALLENGE, seen, faces[0], None))
            if t - self._face_at >= FACE_WITHIN_S:
                raise Stopped(Reason.TOO_DARK if seen.dark else Reason.NO_FACE)
            if t - self._started_at >= FIRST_STEP_WITHIN_S:
                raise Stopped(Obstacle.NO_ANSWER)
            if not (faces or self.text):  # a step would not count before the face is known
                return None
        for attempt in self._finder.find(seen, self._authenticator.people):
            return self._authenticator.judge(t, attempt)
        if progress := self._finder.progress:
            self.begun |= bool(progress.landed)
            if progress.prompt:
                self.text = f"{STEP_WORDS[progress.prompt]} ({len(progress.landed) + 1} of {STEPS})."
            elif self.text and not self.begun:
                raise Stopped(Obstacle.NO_ANSWER)
        return None
