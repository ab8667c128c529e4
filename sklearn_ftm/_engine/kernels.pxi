# The vectorised kernels. setup.py compiles this once per instruction set.

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock, PyThread_type_lock,
)
from libc.math cimport INFINITY, exp, log, log1p, sqrt, sqrtf
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memmove, memset
from numpy.random cimport bitgen_t
from numpy.random.c_distributions cimport random_standard_gamma

from .common cimport (
    Integers, add, address, generator, get, integers, next_bits, next_uniform, substream, topic_t,
)
from .simd cimport *

import numpy as np

include "prior.pxi"
include "sparse_rows.pxi"
include "state.pxi"
include "lanes.pxi"
include "token.pxi"
include "bundle.pxi"
include "phases.pxi"
include "sweep.pxi"
include "documents.pxi"
include "conditionals.pxi"
include "word_evidence.pxi"
include "separation.pxi"
include "clustering.pxi"
include "propagation.pxi"
include "fold_in.pxi"
