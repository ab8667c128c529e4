"""The two metrics that visit every token and topic. Callers pass checked counts."""

import numpy as np

from libc.math cimport log, pow
from libc.stdint cimport int32_t
from libc.string cimport memcpy


def add_presence(
    const double[::1] proportions,
    const float[:, ::1] by_word,
    const int32_t[::1] words,
    const int32_t[::1] counts,
    double[:, ::1] totals,
):
    """Add one document to `totals`: each topic's chance of a token, then its expected tokens.

    A token of word w is from topic k with probability ~ proportions[k] * by_word[w, k].
    """
    cdef Py_ssize_t i, k, n_topics = proportions.shape[0]
    cdef double[:, ::1] scratch = np.ones((2, n_topics))
    cdef double[::1] none = scratch[0], weights = scratch[1]
    cdef double mass, scale, other
    cdef int32_t count, _
    with nogil:
        for i in range(words.shape[0]):
            mass, count = 0, counts[i]
            for k in range(n_topics):
                weights[k] = proportions[k] * by_word[words[i], k]
                mass += weights[k]
            scale = 1 / mass
            for k in range(n_topics):
                weights[k] *= scale
                totals[1, k] += count * weights[k]
            if count > 16:
                for k in range(n_topics):
                    none[k] *= pow(1 - weights[k], count)
            else:
                for _ in range(count):
                    for k in range(n_topics):
                        other = none[k] * (1 - weights[k])
                        none[k] = other if other > 1e-100 else 0  # denormals are slow
        for k in range(n_topics):
            totals[0, k] += 1 - none[k]


cdef class ParticleFilter:
    """One document's topic assignments so far, under a mixture of Dirichlet priors.

    Cluster c has probability p[c] and prior alpha + tau[c] e_c; tau = 0 is a plain Dirichlet.
    A particle holds alpha + its topic counts (`shapes`) and its posterior on the cluster (r).
    With T_c = sum(alpha) + tau_c + the tokens so far, its next topic is k with probability

        shapes_k sum_c r_c / T_c + tau_k r_k / T_k.

    Particles are resampled by how well they predicted each token, which makes the product of
    the mean predictions an unbiased estimate of the likelihood.
    """

    cdef const double[::1] tau
    cdef double[::1] inverse_totals, masses
    cdef double[:, ::1] shapes, clusters, weights, next_shapes, next_clusters
    cdef double total
    cdef bint mixed

    def __init__(self, alpha, tau, p, n_particles):
        self.tau, self.total, self.mixed = tau, alpha.sum(), tau.any()
        self.shapes = np.tile(alpha, (n_particles, 1))
        self.clusters = np.tile(p, (n_particles, 1))
        self.weights, self.next_shapes, self.next_clusters = np.empty((3, n_particles, len(alpha)))
        self.inverse_totals, self.masses = np.empty(len(alpha)), np.empty(n_particles)

    def read(self, const double[:, ::1] likelihoods, const double[:, ::1] uniforms):
        """Take in more tokens, and return their log-likelihood given the earlier ones.

        Each token has a row of p(word | topic), and a row of n_particles + 1 uniforms.
        """
        cdef Py_ssize_t i
        cdef double mass, log_likelihood = 0
        with nogil:
            for i in range(likelihoods.shape[0]):
                mass = self.predict(&likelihoods[i, 0])
                log_likelihood += log(mass / self.masses.shape[0])
                self.advance(mass, &uniforms[i, 0])
        return log_likelihood

    cdef double predict(self, const double* likelihoods) noexcept nogil:
        """Set each particle's cumulative weights of the next topic. Return the sum of masses."""
        cdef Py_ssize_t i, k, n_topics = self.tau.shape[0]
        cdef double scale = 1 / self.total, mass, weight, total_mass = 0
        for k in range(n_topics):
            self.inverse_totals[k] = 1 / (self.total + self.tau[k])
        for i in range(self.masses.shape[0]):
            if self.mixed:
                scale = 0
                for k in range(n_topics):
                    self.clusters[i, k] *= self.inverse_totals[k]
                    scale += self.clusters[i, k]
            mass = 0
            for k in range(n_topics):
                weight = self.shapes[i, k] * scale
                if self.mixed:
                    weight += self.tau[k] * self.clusters[i, k]
                mass += weight * likelihoods[k]
                self.weights[i, k] = mass
            self.masses[i] = mass
            total_mass += mass
        return total_mass

    cdef void advance(self, double total_mass, const double* uniforms) noexcept nogil:
        """Resample systematically, and draw the token's topic in each new particle."""
        cdef Py_ssize_t i, k, topic, parent = 0
        cdef Py_ssize_t n_particles = self.masses.shape[0], n_topics = self.tau.shape[0]
        cdef size_t n_bytes = n_particles * n_topics * sizeof(double)
        cdef double target, scale, reached = self.masses[0]
        for i in range(n_particles):
            target = (i + uniforms[n_particles]) * total_mass / n_particles
            while reached < target and parent < n_particles - 1:
                parent += 1
                reached += self.masses[parent]
            topic, target = 0, uniforms[i] * self.masses[parent]
            while self.weights[parent, topic] < target and topic < n_topics - 1:
                topic += 1
            for k in range(n_topics):
                self.next_shapes[i, k] = self.shapes[parent, k]
            self.next_shapes[i, topic] += 1
            if self.mixed:
                for k in range(n_topics):
                    self.next_clusters[i, k] = self.clusters[parent, k]
                self.next_clusters[i, topic] *= 1 + self.tau[topic] / self.shapes[parent, topic]
                scale = 0
                for k in range(n_topics):
                    scale += self.next_clusters[i, k]
                scale = 1 / scale
                for k in range(n_topics):
                    self.next_clusters[i, k] = max(self.next_clusters[i, k] * scale, 1e-200)
        memcpy(&self.shapes[0, 0], &self.next_shapes[0, 0], n_bytes)
        if self.mixed:
            memcpy(&self.clusters[0, 0], &self.next_clusters[0, 0], n_bytes)
        self.total += 1
