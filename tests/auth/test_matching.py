"""The rules, on made-up embeddings at known distances."""

import io
import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from bananalock.auth import evaluation
from bananalock.auth.enrolment import FaceSample, templates_from, with_person
from bananalock.auth.evaluation import Scores, Trial
from bananalock.auth.evidence import Evidence
from bananalock.auth.learning import LIFETIME_S, MAX_LEARNED, with_learned, without_expired, without_learned
from bananalock.auth.matching import Gallery
from bananalock.auth.people import Person, Template
from bananalock.errors import UserError
from bananalock.models.fusion import distances
from bananalock.perception.measurements import MatchLevel, Sighting
from bananalock.settings.schema import DEFAULTS, SETTINGS

THRESHOLD = DEFAULTS.match_threshold


def away(distance, axis=1):
    angle = 2 * np.arcsin(distance / 2)
    return (np.cos(angle) * np.eye(128)[0] + np.sin(angle) * np.eye(128)[axis]).astype(np.float32)[None]


def person(name="Ann", embedding=None):
    return Person(name, (Template("", away(0) if embedding is None else embedding, 0.0),))


def level(people, embedding, threshold=THRESHOLD):
    return Gallery(people, threshold).match(embedding).level


def samples(embedding, count, source="video", track=1, start=0):
    noise = np.random.default_rng(count).normal(0, 0.006, (count, 1, 128)) + embedding
    rows = (noise / np.linalg.norm(noise, axis=-1, keepdims=True)).astype(np.float32)
    return [FaceSample(row, 1.0, source, start + n, track) for n, row in enumerate(rows)]


def test_distance_decides_between_four_answers():
    answers = [level([person()], away(distance)) for distance in (0.2, 0.3, 0.36, 0.45)]
    assert answers == [
        MatchLevel.STRONG_MATCH,
        MatchLevel.WEAK_MATCH,
        MatchLevel.UNCERTAIN,
        MatchLevel.STRANGER,
    ]


def test_no_allowed_threshold_lets_everyone_in():
    assert level([person()], away(0.31), SETTINGS["match_threshold"].kind.high) is not MatchLevel.STRONG_MATCH


def test_a_face_between_two_enrolled_people_unlocks_for_neither():
    people = [person(), person("Bob", away(0.4))]
    assert level(people, away(0.2)) is not MatchLevel.STRONG_MATCH
    assert Gallery(people, THRESHOLD).match(away(0.35)).person == "Bob"


def judged(*embeddings_and_qualities):
    evidence = Evidence(Gallery([person()], THRESHOLD))
    return [(evidence.add(*pair), evidence.match.level)[1] for pair in embeddings_and_qualities]


def test_one_lucky_picture_confirms_nobody():
    assert MatchLevel.STRONG_MATCH not in judged((away(0.1), 1), *[(away(0.35), 1)] * 5)


def test_earlier_pictures_do_not_vouch_for_a_new_face():
    assert judged(*[(away(0.05), 1)] * 12, (away(0.36), 1))[-2:] == [
        MatchLevel.STRONG_MATCH,
        MatchLevel.WEAK_MATCH,
    ]


def test_poor_pictures_count_for_less_and_never_make_a_stranger():
    assert judged((away(0.2), 1), (away(0.32), 0.15), (away(0.32), 0.15))[-1] is MatchLevel.STRONG_MATCH
    assert set(judged(*[(away(0.6), 0.3)] * 6)) == {MatchLevel.UNJUDGED}


@pytest.mark.parametrize("apart", [0.28, 0.5])
def test_enrolment_drops_someone_who_passes_through(apart):
    (template,) = templates_from(samples(away(0), 30) + samples(away(apart), 10, track=2, start=30), "it")
    assert distances(template.embedding, away(0)) < 0.03


def test_enrolment_keeps_glasses_as_a_look_of_their_own():
    templates = templates_from(samples(away(0), 30) + samples(away(0.27), 10, source="glasses"), "it")
    assert distances(np.array([each.embedding for each in templates]), away(0.27)).min() < 0.05


def test_enrolment_needs_a_clear_main_person():
    with pytest.raises(UserError, match="several people"):
        templates_from(samples(away(0), 20) + samples(away(0.6), 19, track=2), "it")


def test_enrolment_refuses_a_face_too_small_to_unlock():
    small = [replace(sample, size_px=44) for sample in samples(away(0), 10)]
    with pytest.raises(UserError, match=r"44 pixels wide.*Sit closer"):
        templates_from(small, "it")


def both(dlib, sface):
    return np.concatenate([away(dlib), away(sface)])


def test_the_second_embedder_tells_a_look_alike_from_the_owner_in_other_light():
    ann = person(embedding=both(0, 0))
    assert level([ann], both(0.23, 1.3)) is MatchLevel.STRANGER
    assert level([ann], both(0.35, 0.7)) is MatchLevel.STRONG_MATCH


@pytest.mark.parametrize("apart", [0, 0.2, 0.3])
def test_without_the_second_embedder_nobody_unlocks_and_no_look_alike_keeps_the_desk_open(apart):
    people = [person(embedding=both(0, 0)), person("Bob", away(0.9, axis=2))]
    assert level(people, away(apart)) is (MatchLevel.WEAK_MATCH if apart < 0.3 else MatchLevel.UNCERTAIN)
    assert level(people, away(0.9, axis=2)) is MatchLevel.WEAK_MATCH


def test_nor_does_a_look_alike_pass_for_whoever_logged_in():
    gallery = Gallery([person(embedding=both(0, 0))], THRESHOLD)
    gallery.login_face = away(0)
    assert not gallery.match(away(0.27)).level.known


@pytest.mark.parametrize("called_fake", [False, True])
def test_only_a_login_face_that_was_called_fake_is_spared_the_spoof_check(called_fake):
    gallery = Gallery([person()], THRESHOLD)
    gallery.login_face, gallery.login_face_called_fake = away(0), called_fake
    assert Sighting(1, gallery.match(away(0.1)), live=False).is_user is called_fake


def test_a_screen_that_turns_to_a_good_angle_cannot_set_a_usual_score():
    evidence = Evidence(Gallery([person()], THRESHOLD))
    for number, score in enumerate([0.0] * 3 + [0.9] * 12):
        evidence.add_live_score(number / 2, score, 120)
    assert evidence.live_score == 0


def test_models_that_arrive_during_an_enrolment_are_used():
    later = [replace(sample, embedding=both(0, 0)) for sample in samples(away(0), 10, start=10)]
    assert templates_from(samples(away(0), 10) + later, "it")[0].embedding.shape == (2, 128)


def test_one_name_is_one_face():
    with pytest.raises(UserError, match="not the face enrolled as Ann"):
        with_person([person()], person("Ann", away(0.6)))
    with pytest.raises(UserError, match="already enrolled as Ann"):
        with_person([person()], person("Bob", away(0.05)))
    assert len(with_person([person()], person("Ann", away(0.3)))[0].templates) == 2


def test_a_learned_look_unlocks_until_it_expires_or_is_cleared():
    near_miss = away(0.28)
    ann = with_learned(person(), near_miss, THRESHOLD, now=0)
    assert level([ann], near_miss) is MatchLevel.STRONG_MATCH
    assert level(without_expired([ann], LIFETIME_S), near_miss) is not MatchLevel.STRONG_MATCH
    assert level([without_learned(ann)], near_miss) is not MatchLevel.STRONG_MATCH


def test_a_stranger_cannot_be_drifted_in():
    ann = person()
    for distance in np.arange(0.25, 0.6, 0.005):
        ann = with_learned(ann, away(distance), THRESHOLD, now=0)
        assert len(ann.templates) <= 1 + MAX_LEARNED
        assert all(level([ann], away(further)) is not MatchLevel.STRONG_MATCH for further in (0.31, 0.4, 0.6))


def test_evaluation_enrols_from_five_and_probes_with_twenty():
    trial = Trial({"a": [0.0] * 5 + [None] + [0.1] * 30, "b": [1.0] * 9, "c": [2.0, None]})
    scores = trial.scores(lambda own: abs(np.array(trial.found) - np.mean(own)))
    assert (scores.genuine.tolist(), scores.impostor.tolist()) == ([0.1] * 19, [1.0] * 9 + [2.0])


def test_error_rates():
    scores = Scores(np.array([0.1, 0.25, 0.35, 0.5]), np.arange(2, 12) / 10)
    assert (scores.far(0.3), scores.frr(0.3), scores.frr_at(0.1), scores.frr_at(0.01)) == (
        0.2,
        0.5,
        0.5,
        0.75,
    )


def test_the_owners_earlier_pictures_do_not_keep_the_desk_open_for_a_look_alike():
    assert judged(*[(away(0.05), 1)] * 12, *[(away(0.36), 1)] * 3)[-1] is MatchLevel.UNCERTAIN


def test_too_many_comparisons_are_refused_before_any_photo_is_read(tmp_path, monkeypatch):
    for name, number in product("ab", range(evaluation.OWNER_PHOTOS)):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / f"{number}.jpg").touch()
    assert evaluation.photos_by_person(tmp_path).keys() == {"a", "b"}
    monkeypatch.setattr(evaluation, "MAX_TRIES", 39)
    with pytest.raises(UserError, match="40 comparisons"):
        evaluation.photos_by_person(tmp_path)


@pytest.mark.parametrize(("apart", "passes"), [(0.3, True), (0.36, False), (0.43, False)])
def test_a_picture_during_a_step_passes_an_identity_check_only_at_a_matching_distance(apart, passes):
    evidence = Evidence(Gallery([person()], THRESHOLD))
    for _ in range(12):
        evidence.add(away(0.05), 1)
    assert evidence.confirms(away(apart)) is passes
    counted = evidence.add(away(0.43), 1, turned=True)
    assert counted and evidence.match.level is not MatchLevel.STRONG_MATCH


def test_a_person_can_be_pickled_while_a_cached_property_is_filled_in():
    ann = person("Ann")

    class Interrupting(pickle.Pickler):
        def persistent_id(self, value):
            if isinstance(value, Template):
                assert ann.cameras == ()

    Interrupting(buffer := io.BytesIO()).dump(ann)
    assert pickle.loads(buffer.getvalue()).name == "Ann"


def track(gallery, embedding, pictures=1, live_score=0.9):
    evidence = Evidence(gallery)
    for _ in range(pictures):
        evidence.add(embedding, 1.0)
        evidence.add_live_score(0.0, live_score, 120)
    return evidence


@pytest.mark.parametrize(
    ("distance", "live_score", "resumed"),
    [(0.2, 0.9, True), (0.3, 0.9, False), (0.6, 0.9, False), (0.0, 0.5, False)],
    ids=["the same face", "a look-alike", "a stranger", "a screen"],
)
def test_one_picture_resumes_the_users_track_only_if_it_is_real_and_close(distance, live_score, resumed):
    gallery = Gallery([Person("Ann", (Template("", away(0), 0.0, live_score=0.9),))], THRESHOLD)
    new = track(gallery, away(distance), live_score=live_score)
    assert new.resume(track(gallery, away(0), pictures=5), None) is resumed
    assert new.match.level is (MatchLevel.STRONG_MATCH if resumed else MatchLevel.UNJUDGED)
