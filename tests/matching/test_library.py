import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from mdlshape import InputError
from mdlshape.matching import distance_matrix, match, nearest


@pytest.mark.parametrize("count", [1, 4, 7])
@pytest.mark.parametrize("kind", [{"ends": "closed", "reflect": True}, {"ends": "free"}, {"ordered": False}])
def test_the_matrix_holds_the_distances_of_match_on_any_number_of_threads(blob, kind, count):
    shapes = [blob(seed, count=40) for seed in range(count)]
    expected = np.array([[match(a, b, **kind).distance for b in shapes] for a in shapes])
    for threads in (1, 3):
        assert (distance_matrix(shapes, threads=threads, **kind) == expected).all()
    assert (distance_matrix(shapes[:3], shapes, **kind) == expected[:3]).all()
    assert (distance_matrix(shapes, shapes[:3], **kind) == expected[:, :3]).all()


def test_scikit_learn_classifies_with_it(blob):
    train, test = ([blob(seed, variant) for seed in range(8)] for variant in (0, 1))
    classifier = KNeighborsClassifier(1, metric="precomputed").fit(distance_matrix(train), list("abcdefgh"))
    assert "".join(classifier.predict(distance_matrix(test, train))) == "abcdefgh"


@pytest.mark.parametrize("ends", ["closed", "fixed"])
def test_the_cascade_finds_planted_neighbours_with_exact_distances(blob, ends):
    library = [blob(seed) for seed in range(400)]
    queries = [blob(7, 1), blob(150, 1)[::-1], blob(399, 1) * [-1, 1]]
    found = nearest(queries, library, 2, ends, reflect=True, threads=2)
    assert found.indices[:, 0].tolist() == [7, 150, 399]
    full = distance_matrix(queries, library, ends, reflect=True)
    assert (found.distances == np.take_along_axis(full, found.indices, 1)).all()


def test_without_a_library_no_shape_is_its_own_neighbour(blob):
    shapes = [blob(seed // 2, seed) for seed in range(4)]
    for options in ({}, {"exhaustive": True}, {"ordered": False}):
        found = nearest(shapes, k=10, **options)
        assert found.indices.shape == (4, 3)
        assert found.indices[:, 0].tolist() == [1, 0, 3, 2]


def test_jobs_that_cannot_be_done_are_refused(blob):
    with pytest.raises(InputError, match="no outlines"):
        distance_matrix([])
    with pytest.raises(InputError, match="give a library"):
        nearest([blob(0)])
    with pytest.raises(InputError, match="limit"):
        distance_matrix(np.zeros((32_000, 2, 2)))


def test_kimia_shapes_are_nearest_to_their_own_class(real_outlines):
    shapes = real_outlines("kimia99")
    labels = np.array(shapes.labels)
    assert (labels[nearest(shapes, k=1).indices[:, 0]] != labels).sum() <= 1
