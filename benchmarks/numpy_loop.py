"""The published probe search in plain NumPy: the solvers' baseline, and the tests' second opinion.

It shares no code with the core. As in the published loop, a probe resamples one outline and then aligns and
decomposes the whole set. Outlines and marks are complex here.
"""

import numpy as np

ROUNDS = 5


class Loop:
    """A search in progress. `parameters` is (outlines, nodes), and `costs` has the start and each pass."""

    def __init__(self, outlines, ends, nodes, wanted, mode=2, n_marks=64, sigma_cut=0.003):
        self.ends, self.nodes, self.mode, self.size, self.cut = ends, list(nodes), mode, n_marks, sigma_cut**2
        self.wanted, self.target = np.array(wanted, float), np.array(wanted, float)
        self.curves = [self._by_arc_length(np.asarray(outline) @ [1, 1j]) for outline in outlines]
        # An inner node lies midway between its parents, and its lowest set bit says how far off they are.
        inner = [(int(np.gcd(node, n_marks)), node, k) for k, node in enumerate(nodes) if node < n_marks]
        self.splits = sorted(inner, reverse=True)
        self.knots = sorted([0, n_marks, *(node for _, node, _ in inner)])
        self.end_columns = [self.nodes.index(node) for node in (n_marks + 1, n_marks) if node in self.nodes]
        self.indices = np.arange(n_marks + (ends != "closed"))
        self.parameters = np.tile(self.wanted, (len(self.curves), 1))
        self.steps, self.probes = np.full(len(self.nodes), 0.01), 0
        self._resample()
        self.costs = [self.cost()]

    def run(self, passes):
        for _ in range(passes):
            if self.mode >= 3:
                self._move_target()
            self.costs.append(self.cost())
            for column in range(len(self.nodes)):
                for _ in range(ROUNDS):
                    self._round(column)
        return self

    def cost(self):
        length = description_length(self.marks, self.cut)
        if self.mode == 1:
            return length
        off_target = (self.parameters.mean(0) - self.target) / 0.05
        return length + off_target @ off_target

    def cost_of(self, parameters):
        """Move to these parameters, and return their cost."""
        self.parameters = np.array(parameters)
        self._resample()
        return self.cost()

    def _round(self, column):
        rows, step = range(1 if self.mode == 1 else 0, len(self.curves)), self.steps[column]
        kept = sum(self._probe(row, column, step) or self._probe(row, column, -step) for row in rows)
        if kept < 0.2 * len(rows):
            self.steps[column] /= 2

    def _probe(self, row, column, step):
        own = self.parameters[row]
        old_value, old_marks = own[column], self.marks[row].copy()
        own[column] += step
        if self._in_order(own, column):
            self.probes += 1
            self.marks[row] = self._sample(row)
            if (cost := self.cost()) < self.costs[-1]:
                self.costs[-1] = cost
                return True
        own[column], self.marks[row] = old_value, old_marks
        return False

    def _in_order(self, own, column):
        if column not in self.end_columns:
            return 0 < own[column] < 1
        return self.ends == "closed" or (own[column] >= 0 and own[self.end_columns].sum() < 1)

    def _move_target(self):
        shift = self.wanted - (self.parameters[0] if self.mode == 3 else self.parameters.mean(0))
        self.target += shift
        self.parameters += shift
        if self.ends == "free":
            self.parameters[:, self.end_columns] = np.maximum(self.parameters[:, self.end_columns], 0)
        self._resample()

    def _resample(self):
        self.marks = np.array([self._sample(row) for row in range(len(self.curves))])

    def _sample(self, row):
        own = self.parameters[row].tolist()
        skips = [own[column] for column in self.end_columns] or [0.0, 0.0]
        place = {0: skips[0], self.size: 1 + skips[0] if self.ends == "closed" else 1 - skips[1]}
        for reach, node, column in self.splits:
            place[node] = place[node - reach] + own[column] * (place[node + reach] - place[node - reach])
        positions = np.interp(self.indices, self.knots, [place[knot] for knot in self.knots])
        return np.interp(positions % 1 if self.ends == "closed" else positions, *self.curves[row])

    def _by_arc_length(self, points):
        if self.ends == "closed":
            points = np.concatenate([points, points[:1]])
        walked, distinct = np.unique(abs(np.diff(points, prepend=points[0])).cumsum(), return_index=True)
        return walked / walked[-1], points[distinct]


def description_length(marks, cut):
    """Return the cost of (outlines, marks) complex marks. Each eigenproblem takes its smaller form."""
    centred = marks - marks.mean(1, keepdims=True)
    shapes = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    if len(shapes) <= shapes.shape[1]:
        powers, vectors = np.linalg.eigh(shapes.conj() @ shapes.T)
        factors = vectors[:, -1] * np.sqrt(powers[-1])
    else:
        factors = shapes.conj() @ np.linalg.eigh(shapes.T @ shapes.conj()).eigenvectors[:, -1]
    fits = (factors[:, None] * shapes).view(float)
    fits -= fits.mean(0)
    scatter = fits @ fits.T if len(fits) <= fits.shape[1] else fits.T @ fits
    variances = np.linalg.eigvalsh(scatter) / (len(fits) * cut)
    return float(np.minimum(variances, 1).sum() + np.log(variances[variances > 1]).sum())
