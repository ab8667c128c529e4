# Threads share out the tasks of a series of phases, each of which waits for the one before.

cdef enum:
    # About as long as it takes to wake a thread. A longer wait suggests that the thread waited
    # for has no core, and so should have this one.
    SPINS = 1000


cdef class Gate:
    """A lock that starts shut, at which a thread can sleep without the GIL."""

    cdef PyThread_type_lock lock

    def __cinit__(self):
        self.lock = PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError
        PyThread_acquire_lock(self.lock, WAIT_LOCK)

    def __dealloc__(self):
        if self.lock != NULL:
            PyThread_free_lock(self.lock)


cdef class Phases:
    """Tasks numbered on through the phases, for at most as many threads as a phase has tasks."""

    cdef int64_t n_parts, n_claimed, n_done
    cdef list gates  # one for each task of two phases, opened by the end of the phase before
    cdef size_t[::1] locks

    def __init__(self, Py_ssize_t n_parts):
        self.n_parts, self.gates = n_parts, [Gate() for _ in range(2 * n_parts)]
        self.locks = np.array([<size_t>(<Gate>gate).lock for gate in self.gates], np.uintp)

    cdef inline PyThread_type_lock lock_of(self, int64_t task) noexcept nogil:
        return <PyThread_type_lock>self.locks[task % (2 * self.n_parts)]

    cdef int64_t claim(self, int64_t n_phases) noexcept nogil:
        """The next task, once it may start, or -1 if there is none."""
        cdef int64_t _, task = atomic_add(&self.n_claimed, 1), phase = task // self.n_parts
        if phase >= n_phases:
            return -1
        if phase > 0:
            for _ in range(SPINS):
                if atomic_read(&self.n_done) >= phase * self.n_parts:
                    break
                cpu_pause()
            PyThread_acquire_lock(self.lock_of(task), WAIT_LOCK)
        return task

    cdef void finish(self) noexcept nogil:
        cdef int64_t task, n_done = atomic_add(&self.n_done, 1) + 1
        if n_done % self.n_parts == 0:
            for task in range(n_done, n_done + self.n_parts):
                PyThread_release_lock(self.lock_of(task))
