"""A short check of the camera, to say whether it will do."""

from collections import Counter

from bananalock.runtime.capture import REMEDIES, views
from bananalock.runtime.service import Service

CHECK_S = 2.0


def check_camera(service: Service) -> tuple[float, str | None]:
    """Blocks. Frames a second, and what is usually wrong with the face if anything is. Raises UserError."""
    times: list[float] = []
    advice: list[str | None] = []
    with views(service) as seen:
        for view in seen:
            times.append(view.t)
            advice.append(REMEDIES[view.advice] if view.advice else None)
            if view.t - times[0] >= CHECK_S:
                break
    fps = (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0.0
    return fps, Counter(advice).most_common(1)[0][0]
